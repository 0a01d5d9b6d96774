# What the programs, examples, benchmarks and tests share. It is never installed, so an installed
# library must not link it. Link holdfast::common and include "common/NAME.h".
add_library(holdfast_common STATIC cli.c)
add_library(holdfast::common ALIAS holdfast_common)
target_include_directories(holdfast_common PUBLIC ..)
set_target_properties(holdfast_common PROPERTIES C_VISIBILITY_PRESET hidden)
holdfast_strict(holdfast_common)
