pkg_check_modules(SIM_JANSSON IMPORTED_TARGET GLOBAL jansson)
if(NOT SIM_JANSSON_FOUND OR NOT TARGET holdfast::formats)
  message(STATUS "Skipping holdfast-sim: it needs jansson and holdfast::formats")
  return()
endif()

# The report's page and script are compiled in, as strings.
set(assets "")
foreach(kind html js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS output/report.${kind})
  file(READ output/report.${kind} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND assets "static const char report_${kind}[] = \"${bytes}\";\n")
endforeach()
file(CONFIGURE OUTPUT report_assets.h CONTENT "@assets@" @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.c model/*.c output/*.c support/*.c)
add_executable(holdfast-sim ${sources})
target_include_directories(holdfast-sim PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(holdfast-sim PRIVATE holdfast::common holdfast::holdfast holdfast::formats
                      PkgConfig::SIM_JANSSON Threads::Threads m)
holdfast_strict(holdfast-sim)
holdfast_install_program(holdfast-sim)
