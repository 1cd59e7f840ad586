cmake_minimum_required(VERSION 3.18)
project(penstock VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(PENSTOCK_FLAGS "-O2" CACHE STRING "Optimisation and sanitizer flags")
option(PENSTOCK_WERROR "Treat warnings as errors" OFF)

separate_arguments(flags UNIX_COMMAND "${PENSTOCK_FLAGS}")
add_compile_options(${flags} -g1 -fno-math-errno -ffp-contract=off -fstack-protector-strong
  -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
  -Wno-sign-conversion -Wno-format-nonliteral -Wno-missing-field-initializers $<$<BOOL:${PENSTOCK_WERROR}>:-Werror>)
# At -O2, GCC vectorises only loops whose length it knows, yet moves any pair of words through a vector register,
# which slows the loops over texts and numbers. The lint build does without, since clang-tidy refuses these flags.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT PENSTOCK_WERROR)
  add_compile_options(-fvect-cost-model=cheap -funswitch-loops -fno-tree-slp-vectorize)
endif()
add_link_options(${flags} -Wl,--as-needed)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "src/cli/main.c$")
add_library(engine STATIC ${sources})
target_include_directories(engine PUBLIC src ${CMAKE_BINARY_DIR}/generated)
target_compile_definitions(engine PUBLIC _GNU_SOURCE _FILE_OFFSET_BITS=64 PENSTOCK_VERSION="${PROJECT_VERSION}")
target_link_libraries(engine PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})

# A library that every run loads.
function(penstock_link)
  foreach(package ${ARGN})
    pkg_check_modules(${package} REQUIRED IMPORTED_TARGET GLOBAL ${package})
    target_link_libraries(engine PUBLIC PkgConfig::${package})
  endforeach()
endfunction()

# A heavy library, of which only the headers are needed here: base/library.h loads it on first use.
function(penstock_use_headers)
  foreach(package ${ARGN})
    pkg_check_modules(${package} REQUIRED ${package})
    target_include_directories(engine SYSTEM PUBLIC ${${package}_INCLUDE_DIRS})
  endforeach()
endfunction()

# Lists the files of a folder as MACRO(prefix + name) lines, so that adding a file adds a row to its table.
function(penstock_list_folder folder macro prefix output)
  file(GLOB files CONFIGURE_DEPENDS src/${folder}/*.c)
  set(lines "")
  foreach(path ${files})
    get_filename_component(name ${path} NAME_WE)
    string(APPEND lines "${macro}(${prefix}${name})\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${output} CONTENT "${lines}")
endfunction()

penstock_list_folder(expr/functions FAMILY "" function_families.inc)
penstock_list_folder(objects/input OBJECT input_ input_types.inc)
penstock_list_folder(objects/process OBJECT process_ process_types.inc)
penstock_list_folder(objects/output OBJECT output_ output_types.inc)
penstock_list_folder(cli/commands COMMAND command_ commands.inc)

add_executable(penstock src/cli/main.c)
target_link_libraries(penstock engine)
add_custom_command(TARGET penstock POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink penstock integ)

# Each part of the product names its own libraries.
file(GLOB parts CONFIGURE_DEPENDS cmake/*.cmake)
foreach(part ${parts})
  include(${part})
endforeach()
