add_executable(holdfast-first first.c)
target_link_libraries(holdfast-first PRIVATE holdfast::holdfast Threads::Threads)
holdfast_strict(holdfast-first)
