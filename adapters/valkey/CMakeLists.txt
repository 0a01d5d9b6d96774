if(NOT TARGET holdfast::formats_static)
  message(STATUS "Skipping the Valkey module: it needs holdfast::formats (libcsv, jansson, utf8proc)")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
add_library(holdfast-valkey MODULE ${sources})
target_include_directories(holdfast-valkey PRIVATE . ${PROJECT_SOURCE_DIR}/programs)
set_target_properties(holdfast-valkey PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
target_link_libraries(holdfast-valkey PRIVATE holdfast::formats_static holdfast::holdfast_static)
# --as-needed leaves out liburcu, which the library links for parts that the module does not use.
target_link_options(holdfast-valkey PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL
                    LINKER:--as-needed)
holdfast_strict(holdfast-valkey)

# The server refuses a module that lacks the execute bit, which Debian's CMake leaves off.
install(TARGETS holdfast-valkey LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/holdfast
        PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                    WORLD_READ WORLD_EXECUTE)
