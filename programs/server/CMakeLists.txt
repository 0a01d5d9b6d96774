pkg_check_modules(SERVER_NEEDS IMPORTED_TARGET
                  libevent_core>=2.1.12 jansson>=2.14 sqlite3>=3.35 libsodium libcurl>=7.68)
include(llhttp.cmake)
if(NOT SERVER_NEEDS_FOUND OR NOT TARGET holdfast_llhttp OR NOT TARGET holdfast::formats
   OR NOT TARGET holdfast::store)
  message(STATUS "Skipping holdfast-server: it needs libevent, llhttp, jansson, SQLite, libsodium, "
                 "libcurl, the store and the seat-map readers")
  return()
endif()

function(embed array)
  add_custom_command(
    OUTPUT ${array}.c
    COMMAND ${CMAKE_COMMAND} -DARRAY=${array} -DOUTPUT=${array}.c "-DFILES=${ARGN}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS ${ARGN} embed.cmake
    VERBATIM)
endfunction()
embed(schema_assets storage/database/schema.sql storage/database/box_office.sql)
file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} page/*.html page/*.css
     page/*.js)
embed(public_assets openapi.json ${pages})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(holdfast-server ${sources} public_assets.c schema_assets.c)
target_include_directories(holdfast-server PRIVATE .)
target_compile_definitions(holdfast-server PRIVATE SERVER_VERSION="${PROJECT_VERSION}")
target_link_libraries(holdfast-server PRIVATE holdfast::holdfast holdfast::formats holdfast::store
                      holdfast::common holdfast_llhttp PkgConfig::SERVER_NEEDS Threads::Threads)
holdfast_strict(holdfast-server)
holdfast_install_program(holdfast-server)
