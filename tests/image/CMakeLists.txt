if(HOLDFAST_SANITIZE MATCHES thread)
  return()
endif()

# The static library, since the tests forge images with the engine's checksum.
add_library(image_support STATIC support.c)
target_include_directories(image_support PUBLIC .. PRIVATE ${PROJECT_SOURCE_DIR}/engine)
target_compile_definitions(image_support PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(image_support PUBLIC holdfast_static holdfast::common)

holdfast_unit_test(image_calls LIBRARIES image_support
                   SOURCES damage_test.c edited_test.c fixture_test.c image_test.c rows_test.c
                           rules_test.c)
holdfast_test_program(image_fuzz unit SOURCES fuzz.c mutate.c LIBRARIES image_support)

file(GLOB model CONFIGURE_DEPENDS ../sale/model/*.c)
list(APPEND model ../sale/generate.c ../sale/hall.c ../sale/operation.c)
holdfast_test_program(image_replay slow SOURCES replay.c ${model} LIBRARIES holdfast_static)

# No test: it prints timings.
add_executable(image_timing EXCLUDE_FROM_ALL timing.c)
target_link_libraries(image_timing PRIVATE image_support)
