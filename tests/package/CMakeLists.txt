# A sanitized library links only into sanitized programs.
if(HOLDFAST_SANITIZE)
  return()
endif()

foreach(route install cpack fetch core_only no_liburcu 32_bits)
  add_test(NAME package_${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${route}
           ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(package_${route} PROPERTIES LABELS slow TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()
# Both write the build folder's install manifest.
set_tests_properties(package_install package_cpack PROPERTIES RESOURCE_LOCK install_manifest)

foreach(case after_install without_apt)
  add_test(NAME dev_${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/dev_test.sh ${case}
           ${PROJECT_SOURCE_DIR})
  set_tests_properties(dev_${case} PROPERTIES LABELS slow TIMEOUT 300)
endforeach()
