add_library(holdfast_sender STATIC sender.c)
target_include_directories(holdfast_sender PUBLIC .)
holdfast_strict(holdfast_sender)

add_library(holdfast_notices_scenario STATIC scenario.c mail.c)
target_link_libraries(holdfast_notices_scenario PUBLIC holdfast_sender holdfast::common
                      holdfast::holdfast Threads::Threads)
holdfast_strict(holdfast_notices_scenario)

add_executable(holdfast-notices main.c)
target_link_libraries(holdfast-notices PRIVATE holdfast_notices_scenario)
holdfast_strict(holdfast-notices)
