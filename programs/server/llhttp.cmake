# Defines the target holdfast_llhttp, if llhttp is installed. Most systems package it as a library.
# Debian 12 packages only its sources, in node-llhttp, and those are compiled here.

pkg_check_modules(LLHTTP QUIET IMPORTED_TARGET GLOBAL libllhttp>=9)
if(LLHTTP_FOUND)
  add_library(holdfast_llhttp INTERFACE)
  target_link_libraries(holdfast_llhttp INTERFACE PkgConfig::LLHTTP)
  return()
endif()

find_path(LLHTTP_SOURCES llhttp.c PATHS /usr/share/llhttp)
find_path(LLHTTP_HEADERS llhttp.h PATHS /usr/share/include/llhttp)
if(LLHTTP_SOURCES AND LLHTTP_HEADERS)
  add_library(holdfast_llhttp STATIC ${LLHTTP_SOURCES}/llhttp.c ${LLHTTP_SOURCES}/api.c
              ${LLHTTP_SOURCES}/http.c)
  target_include_directories(holdfast_llhttp SYSTEM PUBLIC ${LLHTTP_HEADERS})
  # Before version 9, only the strict mode checks the line ends between headers and between chunks.
  target_compile_definitions(holdfast_llhttp PUBLIC LLHTTP_STRICT_MODE=1)
endif()
