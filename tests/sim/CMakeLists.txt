if(NOT TARGET holdfast-sim OR HOLDFAST_SANITIZE MATCHES thread)
  return()
endif()

holdfast_unit_test(sim SOURCES program.c model_test.c command_test.c
                   LIBRARIES PkgConfig::SIM_JANSSON m)
target_compile_definitions(sim PRIVATE SIM_PROGRAM="$<TARGET_FILE:holdfast-sim>")
add_dependencies(sim holdfast-sim)
set_tests_properties(sim PROPERTIES LABELS system)

add_test(NAME sim_report
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/report_test.sh $<TARGET_FILE:holdfast-sim>)
set_tests_properties(sim_report PROPERTIES LABELS slow TIMEOUT 300 SKIP_RETURN_CODE 77)
