#!/bin/bash
# Runs holdfast-bench as a user would. Usage: program_test.sh CASE PROGRAM VENUE
# No case asserts a speed.
set -euo pipefail
bench=$2
venue=$3
# shellcheck source=tests/support/program.sh
source "$(dirname "$0")/../support/program.sh"
cd "$scratch"

# run STATUS OPTION...
run() {
    expect_status "$1" "$bench" "${@:2}"
}

has() {
    grep -Eq -- "$2" "$1" || fail "$1 lacks /$2/"
}

# refused MESSAGE OPTION...
refused() {
    run 2 "${@:2}"
    has err "$1"
    [ ! -s out ] || fail "${*:2} started to run"
}

bad_options() {
    local list
    for list in 0 -1 '' '1,' 1,,2 2x 4097 99999999999999999999; do
        refused '--threads takes' --threads "$list"
    done
    refused 'at most 32' --threads "$(seq -s, 40)"
    refused 'frobnicate' --frobnicate
    refused 'requires an argument' --csv
    refused "unexpected argument 'extra'" extra
    refused '--ms takes' --ms 0
    refused '--repeats takes' --repeats 1.5
    refused '--clock takes' --clock sundial
    refused "no suite is named 'tables'" --suite tables
    refused "no workload is named 'chur'" --workload rush,chur
    refused "no variant is named ''" --variant holdfast,
    refused 'no selected workload' --workload churn --variant in-place
    refused 'no selected workload' --workload stall --threads 1
    refused 'no/such.csv' --csv no/such.csv
    refused 'charts' --charts no/such
    echo earlier >kept.csv
    refused 'missing.csv' --venue missing.csv --csv kept.csv
    has kept.csv '^earlier$'
    printf 'section,row,seat\nA,1,1\n' >one.csv
    refused '2 seats or more' --venue one.csv
    cp "$venue" hall.csv
    refused 'overwrite the venue' --venue hall.csv --csv ./hall.csv --workload hot-seat --steps 1
    run 0 --help
    has out '^Usage:'
    run 0 --list
    has out 'seat-spinlock'
}

report() {
    local many=$(($(nproc) + 1))
    run 0 --workload churn --variant holdfast,global-mutex --threads "$many,1,2" --ms 2 --repeats 2 \
        --seed 77 --venue "$venue" --csv results.csv
    has results.csv '^workload,variant,threads,calls_per_second,'
    has results.csv "^churn,global-mutex,$many,.*,table,1,in-process,"
    has results.csv '^churn,holdfast,1,.*,table,0,in-process,"none",coarse,2,77,'
    # Rates lie within their range, and the percentiles rise.
    awk -F, 'NR > 1 && !($5 > 0 && $5 <= $4 && $4 <= $6 && $7 > 0 &&
                         $12 > 0 && $12 <= $13 && $13 <= $14 && $14 <= $15) { exit 1 }' \
        results.csv || fail "inconsistent figures: $(cat results.csv)"
    has out 'seed 77'
    has out "^ +$many\\* holdfast"
    has out '^CSV +results.csv$'
    local best
    best=$(grep '^churn,[^,]*,1,' results.csv | sort -t, -k4,4gr | awk -F, 'NR == 1 { print $2 }')
    has out "^churn +$best +[a-z]"
    [ ! -s err ] || fail "progress went to something that is no terminal"

    run 1 --workload hot-seat --threads 1 --steps 1 --repeats 1 --csv /dev/full
    has err 'No space left'
}

charts() {
    skip_without gnuplot
    run 0 --workload hot-seat --threads 1,2 --steps 100 --repeats 1 --charts "it's \"here\""
    has "it's \"here\"/hot-seat.svg" 'seat-spinlock'
}

# The variant sleeps between its read and its write, so threads overlap however few cores they get.
unguarded() {
    run 1 --workload rush --variant unguarded --threads 8 --steps 2000 --repeats 1
    has err '^holdfast-bench: rush, unguarded, threads 8: mismatch'
    run 0 --workload hot-seat --variant unguarded --threads 1 --steps 20 --repeats 1
}

# A refused caller pauses for 1 ms, so its next attempt finds the claim lapsed and its holder at work.
hot_entry() {
    run 0 --workload hot-entry-stale --ttl-ms 1 --work-us 50000 --threads 4 --steps 3 --repeats 1
    has out 'overlapping_holders [1-9].*stale_confirms_refused [1-9].*slow_caller_updates 0'
}

contention() {
    run 0 --workload hot-seat,stall,sale-rush,sell-out,hot-entry --work-us 0 --venue "$venue" \
        --threads 3 --steps 2000 --repeats 1
}

every_workload() {
    run 0 --suite all --venue "$venue" --threads 2 --steps 300 --work-us 10 --repeats 1 \
        --csv results.csv
    has results.csv '^lapse-pool,holdfast,1,.*holds_retired=[1-9]'
    has results.csv '^sell-out,holdfast,2,.*seats_stranded='
    local clock
    for clock in precise tick; do
        run 0 --workload expiry --variant holdfast,bare-cas --clock $clock --threads 2 --ms 5 \
            --repeats 1
    done
    printf 'section,row,seat\nA,1,1\nA,1,2\nA,1,3\n' >three.csv
    run 0 --workload rush,sale-rush,sell-out --variant holdfast --venue three.csv --threads 2 \
        --steps 300 --repeats 1
}

"$1"
