cmake_minimum_required(VERSION 3.22)
project(holdfast VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "An in-memory, lock-free inventory engine")

include(GNUInstallDirs)
include(cmake/Conventions.cmake)

option(HOLDFAST_CORE_ONLY "Build libholdfast and nothing else" OFF)

add_subdirectory(engine)
if(HOLDFAST_CORE_ONLY)
elseif(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  holdfast_add_parts(adapters)
  holdfast_add_parts(examples)
  holdfast_add_parts(programs)
  add_subdirectory(bench)
  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
else()
  # Inside another project, the readers are built only if it links them.
  add_subdirectory(adapters/formats EXCLUDE_FROM_ALL)
endif()

include(cmake/Packaging.cmake)
