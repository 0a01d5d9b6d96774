holdfast_unit_test(catalog_test SOURCES catalog_test.c LIBRARIES holdfast)
holdfast_stress_test(catalog_stress SOURCES stress.c LIBRARIES holdfast)
