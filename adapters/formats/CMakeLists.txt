find_path(CSV_INCLUDE_DIR csv.h)
find_library(CSV_LIBRARY csv)
pkg_check_modules(FORMATS_JANSSON QUIET jansson)
pkg_check_modules(FORMATS_UTF8PROC QUIET libutf8proc)
if(NOT CSV_INCLUDE_DIR OR NOT CSV_LIBRARY OR NOT FORMATS_JANSSON_FOUND
   OR NOT FORMATS_UTF8PROC_FOUND)
  message(STATUS "Skipping the seat-map readers: they need libcsv, jansson and utf8proc")
  return()
endif()
set(dependencies ${CSV_LIBRARY} ${FORMATS_JANSSON_LINK_LIBRARIES}
                 ${FORMATS_UTF8PROC_LINK_LIBRARIES})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(holdfast_formats_objects OBJECT ${sources})
target_include_directories(holdfast_formats_objects PRIVATE . ${PROJECT_SOURCE_DIR}/include
                           ${PROJECT_SOURCE_DIR}/programs # for common/integer.h
                           ${CSV_INCLUDE_DIR} ${FORMATS_JANSSON_INCLUDE_DIRS}
                           ${FORMATS_UTF8PROC_INCLUDE_DIRS})
target_compile_options(holdfast_formats_objects PRIVATE -fno-semantic-interposition)
holdfast_strict(holdfast_formats_objects)

add_library(holdfast_formats SHARED $<TARGET_OBJECTS:holdfast_formats_objects>)
set_target_properties(holdfast_formats PROPERTIES OUTPUT_NAME holdfast-formats EXPORT_NAME formats
                      VERSION ${HOLDFAST_LIBRARY_VERSION} SOVERSION ${HOLDFAST_SOVERSION})
target_link_options(holdfast_formats PRIVATE
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_libraries(holdfast_formats PUBLIC holdfast PRIVATE ${dependencies} m)
add_library(holdfast::formats ALIAS holdfast_formats)

add_library(holdfast_formats_static STATIC $<TARGET_OBJECTS:holdfast_formats_objects>)
set_target_properties(holdfast_formats_static PROPERTIES OUTPUT_NAME holdfast-formats
                      EXPORT_NAME formats_static)
target_link_libraries(holdfast_formats_static PUBLIC holdfast_static PRIVATE m
                      "$<BUILD_INTERFACE:${dependencies}>"
                      "$<INSTALL_INTERFACE:csv;jansson;utf8proc>")
add_library(holdfast::formats_static ALIAS holdfast_formats_static)

install(TARGETS holdfast_formats holdfast_formats_static EXPORT holdfast)
holdfast_install_pkgconfig(holdfast-formats)
install(FILES ${PROJECT_SOURCE_DIR}/examples/venues/arena.csv
        DESTINATION ${CMAKE_INSTALL_DATADIR}/holdfast)
