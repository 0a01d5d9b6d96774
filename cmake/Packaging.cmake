# The headers, the CMake package and CPack. Each part installs its own targets.

include(CMakePackageConfigHelpers)

if(NOT TARGET holdfast_formats)
  set(absent_headers PATTERN formats.h EXCLUDE)
endif()
if(NOT TARGET holdfast_store)
  list(APPEND absent_headers PATTERN store.h EXCLUDE)
endif()
install(DIRECTORY include/holdfast TYPE INCLUDE ${absent_headers})

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/holdfast)
install(EXPORT holdfast NAMESPACE holdfast:: FILE holdfast-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/holdfast-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES cmake/holdfast-config.cmake ${PROJECT_BINARY_DIR}/holdfast-config-version.cmake
        DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY docs/ TYPE DOC)

  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES /\\.git/ /node_modules/ ${PROJECT_SOURCE_DIR}/build)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_PACKAGE_VENDOR Holdfast)
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER Holdfast)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "liburcu-dev, gnuplot-nox")
  include(CPack)
endif()
