file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

# Only the catalog needs a library.
if(HOLDFAST_CATALOG)
  pkg_check_modules(URCU QUIET IMPORTED_TARGET GLOBAL liburcu-bp liburcu-cds)
endif()
if(HOLDFAST_CATALOG AND URCU_FOUND)
  set(HOLDFAST_CATALOG_FOUND ON PARENT_SCOPE)
  # An installed package names liburcu plainly, so that its users need no pkg-config.
  set(urcu $<BUILD_INTERFACE:PkgConfig::URCU> "$<INSTALL_INTERFACE:urcu-cds;urcu-bp;urcu-common>")
  set(PKGCONFIG_URCU "-lurcu-cds -lurcu-bp -lurcu-common ")
else()
  if(HOLDFAST_CATALOG)
    message(STATUS "Skipping the catalog (hf_catalog_*): it needs liburcu and pkg-config")
  endif()
  set(HOLDFAST_CATALOG_FOUND OFF PARENT_SCOPE)
  set(urcu "")
  set(PKGCONFIG_URCU "")
  list(FILTER sources EXCLUDE REGEX "/catalog/[^/]*$")
endif()

add_library(holdfast_objects OBJECT ${sources})
target_include_directories(holdfast_objects PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_compile_options(holdfast_objects PRIVATE -fno-semantic-interposition -fno-plt)
if(HOLDFAST_POSIX)
  # The C library then declares nothing beyond POSIX, so any other call fails to compile.
  target_compile_options(holdfast_objects PRIVATE -U_GNU_SOURCE -D_POSIX_C_SOURCE=200809L
                         -Werror=implicit-function-declaration)
endif()
target_link_libraries(holdfast_objects PRIVATE ${urcu})
holdfast_strict(holdfast_objects)

add_library(holdfast SHARED $<TARGET_OBJECTS:holdfast_objects>)
add_library(holdfast_static STATIC $<TARGET_OBJECTS:holdfast_objects>)
set_target_properties(holdfast PROPERTIES VERSION ${HOLDFAST_LIBRARY_VERSION}
                      SOVERSION ${HOLDFAST_SOVERSION})
set_target_properties(holdfast_static PROPERTIES OUTPUT_NAME holdfast)
# nodelete: a thread that exits after dlclose still runs destructors of ours and of liburcu.
target_link_options(holdfast PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
foreach(library holdfast holdfast_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE ${urcu} Threads::Threads)
  add_library(holdfast::${library} ALIAS ${library})
endforeach()

if(HOLDFAST_INSTALL)
  install(TARGETS holdfast holdfast_static EXPORT holdfast
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  holdfast_install_pkgconfig(holdfast)
endif()
