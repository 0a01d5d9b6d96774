# Defines holdfast::holdfast and holdfast::holdfast_static, and, if they were built,
# holdfast::formats, holdfast::store, and the _static form of each.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/holdfast-targets.cmake)
