holdfast_unit_test(catalog_test SOURCES catalog_test.c LIBRARIES holdfast)
holdfast_stress_test(catalog_stress SOURCES stress.c LIBRARIES holdfast)

holdfast_test_program(catalog_read_lock unit SOURCES read_lock.c LIBRARIES holdfast_static)
target_link_libraries(catalog_read_lock PRIVATE PkgConfig::URCU)
foreach(function first next lookup add_unique del)
  target_link_options(catalog_read_lock PRIVATE LINKER:--wrap=cds_lfht_${function})
endforeach()
