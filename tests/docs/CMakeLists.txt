foreach(case first_program links reference)
  add_test(NAME docs_${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${case})
  set_tests_properties(docs_${case} PROPERTIES LABELS system)
endforeach()
