# Defines holdfast::holdfast and holdfast::holdfast_static, and, if they were built,
# holdfast::formats and holdfast::formats_static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/holdfast-targets.cmake)
