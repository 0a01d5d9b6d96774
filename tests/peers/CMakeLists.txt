if(NOT TARGET bench_peers OR HOLDFAST_SANITIZE)
  return()
endif()

# Not a test by itself: compare_test.sh runs it while the servers are up.
add_executable(peer_answers answers.c)
target_link_libraries(peer_answers PRIVATE bench_peers bench_objects)

foreach(name refusals answers report cleanup)
  add_test(NAME peers_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare_test.sh ${name}
           ${PROJECT_BINARY_DIR} $<TARGET_FILE:peer_answers>)
  set_tests_properties(peers_${name} PROPERTIES LABELS slow TIMEOUT 300 SKIP_RETURN_CODE 77)
endforeach()
