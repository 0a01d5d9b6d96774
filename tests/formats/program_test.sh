#!/bin/bash
# holdfast-venue as a user runs it. Usage: program_test.sh PROGRAM
set -euo pipefail
program=$1
samples=$(cd "$(dirname "$0")/samples" && pwd)
# shellcheck source=tests/support/program.sh
source "$(dirname "$0")/../support/program.sh"
trap 'echo "failed on line $LINENO"; cat out err' ERR
cd "$scratch"

# run STATUS ARGUMENTS...: leaves the output in out and err.
run() {
    expect_status "$1" "$program" "${@:2}"
}

run 0 "$samples/csv/windows-1252.tsv"
grep -q '^seats: *5$' out
grep -q 'Süd' out
grep -q 'decoded as Windows-1252' out

run 0 --csv - <"$samples/csv/clean.csv"
cmp out "$samples/csv/clean.csv"
[ ! -s err ]

printf 'section,row,seat\n<b>&,\033[2J,</text><script>\n' >markup.csv
run 0 markup.csv --svg map.svg
grep -qF '>&lt;b&gt;&amp;</text>' map.svg
grep -qF '>&lt;/text&gt;&lt;script&gt;</text>' map.svg
[ "$(grep -c -e '<script' -e $'\033' map.svg)" = 0 ]
run 0 --svg map.svg "$samples/pretix/plan.json"
[ "$(grep -c '<circle' map.svg)" = 7 ]

printf 'row,chair\nA,1\n' >chairs.csv
run 1 chairs.csv --csv
[ ! -s out ]
grep -q 'chairs.csv: line 1: .*no seat column' err
grep -q -e --column err
run 0 chairs.csv --csv --column seat=chair
grep -qx ',,A,1,0' out

printf 'Stalls,A,1.0\nStalls,A,2.0\n' >bare.csv
run 0 bare.csv --csv --column section=#1 --column row=#2 --column seat=#3
[ "$(cat out)" = $'section,category,row,seat,aisle_before\nStalls,,A,1.0,0\nStalls,,A,2.0,0' ]
grep -q 'no header' err
grep -q 'tickets will say "1.0"' err

run 1 absent.csv
run 1 markup.csv --svg absent/map.svg
run 2 markup.csv --svg markup.csv
run 2
run 2 --bogus markup.csv
run 2 --column chair=seat markup.csv
run 0 --help
grep -q '^Usage' out
