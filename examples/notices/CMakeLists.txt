add_library(holdfast_sender STATIC sender.c)
target_include_directories(holdfast_sender PUBLIC .)
holdfast_strict(holdfast_sender)
