# Compiler settings and helpers that every part of the build shares.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH $ORIGIN)
add_compile_definitions(_GNU_SOURCE $<$<BOOL:${HOLDFAST_POSIX}>:HOLDFAST_POSIX>)

option(HOLDFAST_WERROR "Treat warnings as errors" OFF)
set(HOLDFAST_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
if(HOLDFAST_SANITIZE)
  add_compile_options(-fsanitize=${HOLDFAST_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${HOLDFAST_SANITIZE})
endif()

find_package(Threads REQUIRED)
# Without pkg-config, each part that needs a library is left out, as if that were missing.
find_package(PkgConfig QUIET)

# The warnings that all code outside tests/ must pass.
function(holdfast_strict target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
                         -Wmissing-prototypes $<$<BOOL:${HOLDFAST_WERROR}>:-Werror>)
endfunction()

# Installs a program that finds the libraries beside it, under any prefix.
function(holdfast_install_program target)
  file(RELATIVE_PATH to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${to_lib}")
  install(TARGETS ${target})
endfunction()

# Installs `name`.pc from `name`.pc.in, in which @PKGCONFIG_FOLDERS@ defines prefix, libdir and
# includedir relative to the file, so that it holds under any prefix.
function(holdfast_install_pkgconfig name)
  file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" to_prefix ${to_prefix})
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_LIBDIR BASE_DIRECTORY "\${prefix}" OUTPUT_VARIABLE libdir)
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_INCLUDEDIR BASE_DIRECTORY "\${prefix}"
             OUTPUT_VARIABLE includedir)
  set(PKGCONFIG_FOLDERS
      "prefix=\${pcfiledir}/${to_prefix}\nlibdir=${libdir}\nincludedir=${includedir}")
  configure_file(${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# Adds each folder under `parent` that has a CMakeLists.txt, in alphabetical order. Further
# arguments are globs that the folders' names must match.
function(holdfast_add_parts parent)
  set(globs ${ARGN})
  if(NOT globs)
    set(globs *)
  endif()
  list(TRANSFORM globs PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/${parent}/)
  list(TRANSFORM globs APPEND /CMakeLists.txt)
  file(GLOB lists CONFIGURE_DEPENDS ${globs})
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
