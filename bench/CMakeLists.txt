if(NOT TARGET holdfast::formats)
  message(STATUS "Skipping holdfast-bench: it needs the seat-map readers (libcsv, jansson, utf8proc)")
  return()
endif()

# Variants register themselves, so they are linked as objects and never from an archive.
file(GLOB sources CONFIGURE_DEPENDS driver/*.c run/*.c report/*.c table/*.c table/variants/*.c entry/*.c
     sale/*.c sale/rivals/*.c group/*.c room/*.c locks/*.c)
add_library(bench_objects OBJECT ${sources})
target_include_directories(bench_objects PUBLIC .)
target_link_libraries(bench_objects PUBLIC holdfast::holdfast holdfast::formats holdfast::common
                      Threads::Threads m)
# As in libholdfast, so that a rival calls into the C library at the same cost.
target_compile_options(bench_objects PRIVATE -fno-plt)
# A cart has so few lines that vector code only slows a rival's loops down.
file(GLOB rival_sources sale/rivals/*.c)
set_source_files_properties(${rival_sources} PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
if(HOLDFAST_SANITIZE)
  set(sanitized " with sanitizers")
endif()
target_compile_definitions(bench_objects PRIVATE
  BENCH_BUILD="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}, $<CONFIG>${sanitized}")
holdfast_strict(bench_objects)
if(HOLDFAST_SANITIZE MATCHES thread)
  target_compile_definitions(bench_objects PUBLIC BENCH_THREAD_SANITIZER)
endif()

set(commit_header ${CMAKE_CURRENT_BINARY_DIR}/generated/bench_commit.h)
add_custom_target(bench_commit BYPRODUCTS ${commit_header} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_header}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/commit.cmake)
add_dependencies(bench_objects bench_commit)
target_include_directories(bench_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# The MCS lock is all in Concurrency Kit's headers, so its library is not linked.
pkg_check_modules(CK QUIET ck)
if(CK_FOUND)
  target_include_directories(bench_objects SYSTEM PRIVATE ${CK_INCLUDE_DIRS})
  target_compile_definitions(bench_objects PRIVATE BENCH_HAS_CONCURRENCY_KIT)
else()
  message(STATUS "Skipping the benchmark's MCS rivals: they need Concurrency Kit (libck-dev)")
endif()

add_executable(holdfast-bench main.c)
target_link_libraries(holdfast-bench PRIVATE bench_objects)
holdfast_strict(holdfast-bench)
holdfast_install_program(holdfast-bench)

add_subdirectory(formats)
add_subdirectory(valkey)
add_subdirectory(peers)
add_subdirectory(store)
