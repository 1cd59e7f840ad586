file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*_test.c)
foreach(path ${unit_tests})
  get_filename_component(name ${path} NAME_WE)
  add_executable(${name} ${path})
  target_link_libraries(${name} engine)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
endforeach()

add_library(faults MODULE tests/faults/faults.c)
target_compile_definitions(faults PRIVATE _GNU_SOURCE)
target_compile_options(faults PRIVATE -U_FORTIFY_SOURCE -fno-sanitize=all)
target_link_libraries(faults ${CMAKE_DL_LIBS})

# Compiled in every build, so that it cannot fall behind; linked only by `make fuzz`.
add_library(fuzz_targets OBJECT tests/fuzz/fuzz.c)
target_link_libraries(fuzz_targets engine)
add_executable(fuzz EXCLUDE_FROM_ALL $<TARGET_OBJECTS:fuzz_targets>)
target_link_libraries(fuzz engine -fsanitize=fuzzer)
