holdfast_unit_test(sale_costs LIBRARIES holdfast_scheduled
  SOURCES accesses.c limit_costs.c party_costs.c pool_costs.c ranked_costs.c)
holdfast_unit_test(sale_feature_costs LIBRARIES holdfast_scheduled
  SOURCES accesses.c feature_costs.c)
