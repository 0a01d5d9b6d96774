cmake_minimum_required(VERSION 3.22)
project(holdfast VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "An in-memory, lock-free inventory engine")

include(GNUInstallDirs)
include(cmake/Conventions.cmake)

option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HOLDFAST_CORE_ONLY "Build libholdfast and nothing else" OFF)

add_subdirectory(engine)
if(NOT HOLDFAST_CORE_ONLY)
  holdfast_add_parts(adapters)
  holdfast_add_parts(examples)
  if(EXISTS ${PROJECT_SOURCE_DIR}/bench/CMakeLists.txt)
    add_subdirectory(bench)
  endif()
  if(BUILD_TESTING AND PROJECT_IS_TOP_LEVEL)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
