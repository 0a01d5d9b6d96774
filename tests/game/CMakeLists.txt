# The game checks itself. A count of 0 would mean that a kind of event was never tried.
add_test(NAME game COMMAND holdfast-game --threads 4)
set_tests_properties(game PROPERTIES LABELS stress TIMEOUT 300 FAIL_REGULAR_EXPRESSION " 0  ")

add_test(NAME game_options COMMAND sh -c [[
  "$0" --help | grep -q -e --lobbies || exit 1
  "$0" --parties 1 --lobbies 1 --seconds 21 || exit 1
  for bad in --frames --threads "--threads 0" "--seed -1" "--lobbies 1x" "--seconds 86401"; do
    "$0" $bad
    [ $? = 2 ] || exit 1
  done]] $<TARGET_FILE:holdfast-game>)
set_tests_properties(game_options PROPERTIES LABELS system)
