if(NOT TARGET holdfast::store)
  return()
endif()

add_executable(holdfast-bench-store main.c runs.c)
target_link_libraries(holdfast-bench-store PRIVATE bench_peers bench_objects holdfast::store)
holdfast_strict(holdfast-bench-store)
