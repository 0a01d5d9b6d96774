add_executable(holdfast-game main.c market.c party.c world.c)
target_link_libraries(holdfast-game PRIVATE holdfast::common holdfast Threads::Threads)
holdfast_strict(holdfast-game)
