add_executable(holdfast-bench-formats main.c)
target_include_directories(holdfast-bench-formats PRIVATE ..)
target_link_libraries(holdfast-bench-formats PRIVATE holdfast::common holdfast::formats)
holdfast_strict(holdfast-bench-formats)
