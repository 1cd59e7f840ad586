penstock_use_headers(libmicrohttpd jansson)

# The page is embedded if `make page` has bundled it. The script is the last of its files to be written.
set(page ${CMAKE_SOURCE_DIR}/web/dist)
file(GLOB page_files CONFIGURE_DEPENDS ${page}/*)
if(EXISTS ${page}/studio.js)
  set_source_files_properties(src/studio/page.c PROPERTIES
    COMPILE_DEFINITIONS PENSTOCK_PAGE="${page}" OBJECT_DEPENDS "${page_files}")
endif()
