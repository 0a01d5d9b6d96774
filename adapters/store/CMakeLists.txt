pkg_check_modules(STORE_SQLITE QUIET sqlite3>=3.31)
pkg_check_modules(STORE_XXHASH QUIET libxxhash>=0.8)
if(NOT STORE_SQLITE_FOUND OR NOT STORE_XXHASH_FOUND)
  message(STATUS "Skipping the store: it needs SQLite and xxHash")
  return()
endif()
set(dependencies ${STORE_SQLITE_LINK_LIBRARIES} ${STORE_XXHASH_LINK_LIBRARIES})

# A folder uses only those before it: base, format, disk, commit, recovery, calls.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(holdfast_store_objects OBJECT ${sources})
target_include_directories(holdfast_store_objects PRIVATE . ${PROJECT_SOURCE_DIR}/include
                           ${STORE_SQLITE_INCLUDE_DIRS} ${STORE_XXHASH_INCLUDE_DIRS})
target_compile_options(holdfast_store_objects PRIVATE -fno-semantic-interposition)
holdfast_strict(holdfast_store_objects)

add_library(holdfast_store SHARED $<TARGET_OBJECTS:holdfast_store_objects>)
set_target_properties(holdfast_store PROPERTIES OUTPUT_NAME holdfast-store EXPORT_NAME store
                      VERSION ${HOLDFAST_LIBRARY_VERSION} SOVERSION ${HOLDFAST_SOVERSION})
target_link_options(holdfast_store PRIVATE
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_libraries(holdfast_store PUBLIC holdfast PRIVATE ${dependencies} Threads::Threads)
add_library(holdfast::store ALIAS holdfast_store)

add_library(holdfast_store_static STATIC $<TARGET_OBJECTS:holdfast_store_objects>)
set_target_properties(holdfast_store_static PROPERTIES OUTPUT_NAME holdfast-store
                      EXPORT_NAME store_static)
target_link_libraries(holdfast_store_static PUBLIC holdfast_static PRIVATE Threads::Threads
                      "$<BUILD_INTERFACE:${dependencies}>" "$<INSTALL_INTERFACE:sqlite3;xxhash>")
add_library(holdfast::store_static ALIAS holdfast_store_static)

install(TARGETS holdfast_store holdfast_store_static EXPORT holdfast)
holdfast_install_pkgconfig(holdfast-store)
