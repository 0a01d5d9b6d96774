pkg_check_modules(URCU REQUIRED IMPORTED_TARGET GLOBAL liburcu-bp liburcu-cds)

file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(holdfast_objects OBJECT ${sources})
target_include_directories(holdfast_objects PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_compile_options(holdfast_objects PRIVATE -fno-semantic-interposition -fno-plt)
target_link_libraries(holdfast_objects PRIVATE PkgConfig::URCU)
holdfast_strict(holdfast_objects)

add_library(holdfast SHARED $<TARGET_OBJECTS:holdfast_objects>)
add_library(holdfast_static STATIC $<TARGET_OBJECTS:holdfast_objects>)
set_target_properties(holdfast PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(holdfast_static PROPERTIES OUTPUT_NAME holdfast)
# nodelete: a thread that exits after dlclose still runs destructors of ours and of liburcu.
target_link_options(holdfast PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
foreach(library holdfast holdfast_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  # An installed package names liburcu plainly, so that its users need no pkg-config.
  target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:PkgConfig::URCU>
                        "$<INSTALL_INTERFACE:urcu-cds;urcu-bp;urcu-common>" Threads::Threads)
  add_library(holdfast::${library} ALIAS ${library})
endforeach()

install(TARGETS holdfast holdfast_static EXPORT holdfast
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
holdfast_install_pkgconfig(holdfast)
