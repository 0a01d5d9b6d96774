if(NOT TARGET holdfast::formats)
  message(STATUS "Skipping the seat-map tests: they need the seat-map readers")
  return()
endif()

holdfast_unit_test(formats_test LIBRARIES holdfast::formats
                   SOURCES support.c same_venue.c csv_test.c adjacency_test.c pretix_test.c
                           files_test.c headerless_test.c misreading_test.c reread_test.c)

add_test(NAME venue_program
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/program_test.sh $<TARGET_FILE:holdfast-venue>)
set_tests_properties(venue_program PROPERTIES LABELS system TIMEOUT 120)

if(NOT HAVE_LIBFUZZER)
  return()
endif()

# The readers and the venue are compiled again here, with coverage and sanitizers.
file(GLOB_RECURSE fuzzed CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/adapters/formats/*.c
     ${PROJECT_SOURCE_DIR}/engine/venue/*.c)
add_library(formats_fuzzed OBJECT ${fuzzed} same_venue.c fuzz.c)
target_include_directories(formats_fuzzed PRIVATE ${PROJECT_SOURCE_DIR}/engine
                           ${PROJECT_SOURCE_DIR}/adapters/formats ${PROJECT_SOURCE_DIR}/programs)
target_compile_options(formats_fuzzed PRIVATE -g1 ${FUZZER_FLAGS}
                       -fno-sanitize-recover=all)
target_link_options(formats_fuzzed INTERFACE ${FUZZER_FLAGS})
target_link_libraries(formats_fuzzed PUBLIC holdfast::holdfast_static ${CSV_LIBRARY}
                      ${FORMATS_JANSSON_LDFLAGS} ${FORMATS_UTF8PROC_LDFLAGS} m)

# One harness serves both readers, as the content picks the format; the seeds steer it.
add_executable(formats_fuzz)
target_link_libraries(formats_fuzz PRIVATE formats_fuzzed)
foreach(format csv pretix)
  file(GLOB seeds ${CMAKE_CURRENT_SOURCE_DIR}/samples/${format}/*)
  list(JOIN seeds , seeds)
  add_test(NAME fuzz_${format} COMMAND formats_fuzz -seed=1 -runs=5000 -max_len=2048
           -dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz.dict -seed_inputs=${seeds})
  set_tests_properties(fuzz_${format} PROPERTIES LABELS unit TIMEOUT 300)
endforeach()
