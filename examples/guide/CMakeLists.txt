# The programs that the manual quotes. Each checks what the manual says of it.
foreach(topic catalog holds hotel moves payments presale restart season shop waiting_room)
  add_executable(guide_${topic} ${topic}.c theatre.c)
  target_link_libraries(guide_${topic} PRIVATE holdfast Threads::Threads)
  set_target_properties(guide_${topic} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                        ${CMAKE_CURRENT_BINARY_DIR})
  holdfast_strict(guide_${topic})
endforeach()
