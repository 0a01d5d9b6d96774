cmake_minimum_required(VERSION 3.22)
project(holdfast VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "An in-memory, lock-free inventory engine")

if(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(FATAL_ERROR "Holdfast needs a 64-bit target, and this compiler's pointers have "
                      "${CMAKE_SIZEOF_VOID_P} bytes.")
endif()

# The number in the libraries' SONAMEs. It rises with a release that programs must be rebuilt for.
set(HOLDFAST_SOVERSION 1)
set(HOLDFAST_LIBRARY_VERSION ${HOLDFAST_SOVERSION}.${PROJECT_VERSION})

option(HOLDFAST_CORE_ONLY "Build libholdfast and nothing else" OFF)
option(HOLDFAST_CATALOG "Build the catalog, if liburcu is found" ON)
option(HOLDFAST_POSIX "Make only POSIX calls, even on Linux" OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(HOLDFAST_INSTALL ON)
else()
  option(HOLDFAST_INSTALL "Install Holdfast along with the project that contains it" OFF)
endif()

include(GNUInstallDirs)
include(cmake/Conventions.cmake)

add_subdirectory(engine)

if(NOT PROJECT_IS_TOP_LEVEL)
  # Inside another project, the readers and the store are built only if it links or installs them.
  if(NOT HOLDFAST_CORE_ONLY AND HOLDFAST_INSTALL)
    add_subdirectory(adapters/formats)
    add_subdirectory(adapters/store)
  elseif(NOT HOLDFAST_CORE_ONLY)
    add_subdirectory(adapters/formats EXCLUDE_FROM_ALL)
    add_subdirectory(adapters/store EXCLUDE_FROM_ALL)
  endif()
else()
  if(HOLDFAST_CORE_ONLY)
    option(BUILD_TESTING "Build the tests" OFF)
  else()
    option(BUILD_TESTING "Build the tests" ON)
  endif()

  if(HOLDFAST_CATALOG_FOUND AND NOT HOLDFAST_CORE_ONLY)
    set(HOLDFAST_EVERY_PART ON)
    holdfast_add_parts(adapters)
    holdfast_add_parts(examples)
    holdfast_add_parts(programs)
    add_subdirectory(bench)
  else()
    if(NOT HOLDFAST_CORE_ONLY)
      message(STATUS "Skipping all but the libraries: the rest is built only with the catalog")
      add_subdirectory(adapters/formats)
      add_subdirectory(adapters/store)
    endif()
    if(BUILD_TESTING)
      add_subdirectory(programs/common)
    endif()
  endif()

  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()

if(HOLDFAST_INSTALL)
  include(cmake/Packaging.cmake)
endif()
