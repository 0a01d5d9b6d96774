holdfast_unit_test(sale_features LIBRARIES holdfast
  SOURCES bundles.c channels.c lookups.c moves.c packing.c shop.c waiting.c)
