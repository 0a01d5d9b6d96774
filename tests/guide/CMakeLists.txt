foreach(topic catalog holds hotel moves payments presale restart season shop waiting_room)
  add_test(NAME guide_${topic} COMMAND guide_${topic})
  set_tests_properties(guide_${topic} PROPERTIES LABELS system)
endforeach()

add_test(NAME guide_excerpts COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
         -P ${CMAKE_CURRENT_SOURCE_DIR}/excerpts.cmake)
set_tests_properties(guide_excerpts PROPERTIES LABELS system)
