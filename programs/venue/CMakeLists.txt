if(NOT TARGET holdfast::formats)
  message(STATUS "Skipping holdfast-venue: it needs the seat-map readers")
  return()
endif()

add_executable(holdfast-venue drawing.c main.c summary.c svg.c)
target_link_libraries(holdfast-venue PRIVATE holdfast::common holdfast::formats m)
holdfast_strict(holdfast-venue)
holdfast_install_program(holdfast-venue)
