if(NOT TARGET holdfast::formats_static)
  message(STATUS "Skipping the Valkey module: it needs holdfast::formats (libcsv and jansson)")
  return()
endif()

add_library(holdfast-valkey MODULE
  apply.c arguments.c bytes.c command_create.c command_holds.c command_operate.c command_read.c
  datatype.c encode.c expiry.c module.c notices.c reply.c server.c shop.c)
set_target_properties(holdfast-valkey PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
target_link_libraries(holdfast-valkey PRIVATE holdfast::formats_static holdfast::holdfast_static)
target_link_options(holdfast-valkey PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
holdfast_strict(holdfast-valkey)

# The server refuses a module that lacks the execute bit, which Debian's CMake leaves off.
install(TARGETS holdfast-valkey LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/holdfast
        PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                    WORLD_READ WORLD_EXECUTE)
