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
    refused '--seats takes' --seats 0
    refused '--seats takes' --seats 10,80001
    for list in -1 4.5 nan 1e0 0x1 . 1.2.3 '' ' 1'; do
        refused '--skew takes' --skew "$list"
    done
    refused 'at most 32' --host-ns "$(seq -s, 40)"
    refused "--sweep takes .*'seat'" --sweep seat
    refused 'the setting that is swept' --sweep seats --workload hot-pool
    refused 'same file' --csv both.csv --samples ./both.csv
    refused 'no/such.csv' --csv no/such.csv
    refused 'charts' --charts no/such
    echo earlier >kept.csv
    refused 'missing.csv' --venue missing.csv --csv kept.csv
    has kept.csv '^earlier$'
    printf 'section,row,seat\nA,1,1\n' >one.csv
    refused '2 seats or more' --venue one.csv
    cp "$venue" hall.csv
    refused 'overwrite the venue' --venue hall.csv --csv ./hall.csv --workload hot-seat --steps 1
    refused 'overwrite the venue' --venue hall.csv --samples hall.csv
    run 0 --help
    has out '^Usage:'
    run 0 --list
    has out 'seat-spinlock'
}

report() {
    local many=$(($(nproc) + 1))
    run 0 --workload churn,hot-seat --variant holdfast,global-mutex --threads "$many,1,2" --ms 2 --repeats 2 \
        --seed 77 --venue "$venue" --csv results.csv --samples samples.csv --full
    has results.csv '^workload,variant,threads,calls_per_second,.*,seed,cpu,compiler,.*,kernel,commit$'
    has results.csv "^churn,global-mutex,$many,.*,table,1,in-process,"
    has results.csv '^churn,holdfast,1,.*,table,0,in-process,"none",coarse,2,77,'
    # Rates lie within their range, and the percentiles rise.
    awk -F, 'NR > 1 && !($5 > 0 && $5 <= $4 && $4 <= $6 && ($7 > 0 || $1 == "hot-seat") &&
                         $12 > 0 && $12 <= $13 && $13 <= $14 && $14 <= $15) { exit 1 }' \
        results.csv || fail "inconsistent figures: $(cat results.csv)"
    has out 'seed 77'
    has out "^ +$many\\* holdfast"
    has out '^CSV +results.csv$'
    has out '^These latencies come from one round only'
    has out '^churn +2. .*[0-9][kM]? +global-mutex +[0-9.]+ \([0-9.]+-[0-9.]+\) +(win|tie|loss) '
    [ "$(grep -c "^churn,holdfast,1,[12],.*,\"$(uname -r)\"," samples.csv)" = 2 ] ||
        fail "samples.csv lacks a round: $(cat samples.csv)"
    # The median of two rounds is their mean.
    awk -F, '$1 $2 $3 == "churnholdfast1" { off += FILENAME == "samples.csv" ? $5 / 2 : -$4 }
             END { exit off > 1 || off < -1 }' samples.csv results.csv || fail "the two files differ"
    local best
    best=$(grep '^churn,[^,]*,1,' results.csv | sort -t, -k7,7gr | awk -F, 'NR == 1 { print $2 }')
    sed -n '/^churn:/,/most grants/p' out >first_contest
    has first_contest "most grants: $best"
    [ ! -s err ] || fail "progress went to something that is no terminal"

    run 1 --workload hot-seat --threads 1 --steps 1 --repeats 1 --csv /dev/full
    has err 'No space left'
}

charts() {
    skip_without gnuplot
    cp "$venue" '<b>&.csv'
    run 0 --workload hot-seat,stall --variant holdfast,seat-spinlock --threads 1,2 --ms 1 \
        --repeats 1 --venue '<b>&.csv' --charts "it's \"here\""
    has "it's \"here\"/hot-seat.svg" 'seat-spinlock'
    has "it's \"here\"/report.html" '>hot-seat: claim and release one seat<'
    has "it's \"here\"/report.html" '&#60;b&#62;&#38;.csv'
    run 0 --sweep all --variant holdfast,least-backoff --threads 1 --steps 10 --repeats 1 --charts swept
    has swept/on-sale-by-seats.svg 'least-backoff'
    has swept/churn-by-skew.svg 'Zipf'
    has swept/report.html 'on-sale host-ns=200'
}

sweeps() {
    run 0 --workload cart-2,hot-pool --variant holdfast --seats 2,500 --skew 0.5 --host-ns 0,100000 \
        --threads 1 --steps 50 --repeats 1 --csv results.csv
    has results.csv '^cart-2,.*,seats,2,0.5,0,,50,'
    has results.csv '^cart-2,.*,host-ns,80000,0.5,100000,,50,'
    has results.csv '^hot-pool,.*,host-ns,,,100000,,50,'
    [ "$(wc -l <results.csv)" = 7 ] || fail "wrong runs: $(cat results.csv)"
    has out '^cart-2 seats=500 '
}

# Of each kind of variant one is enough, since the summary has no line for a rival.
one_screen() {
    run 0 --variant holdfast,engine-backoff,seat-spinlock,retry --ms 1 --repeats 1 --work-us 0 \
        --csv results.csv --samples samples.csv
    # One more line names the charts.
    (($(wc -l <out) < 60)) || fail "the default output has $(wc -l <out) lines"
    has out '^on-sale +1 '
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
    run 0 --workload hot-seat,stall,on-sale-stall,sale-rush,sell-out,hot-entry --work-us 0 --venue "$venue" \
        --threads 3 --steps 1000 --repeats 1
}

every_workload() {
    run 0 --suite all --venue "$venue" --threads 2 --steps 300 --work-us 10 --repeats 1 \
        --csv results.csv
    has results.csv '^lapse-pool,holdfast,1,.*holds_retired=[1-9]'
    has results.csv '^sell-out,holdfast,2,.*seats_stranded='
    has results.csv '^lobby-sales,holdfast,1,.*address_bytes=[1-9].* resident_bytes=[1-9]'
    has out '^any-lobby-50k-last .* any-lobby-500-last '
    has results.csv '^pack-couples,holdfast,1,.*packed_percent=100 plain_percent=[1-9]'
    has results.csv '^shop,holdfast,2,.*sales=600 '
    has out '^game-beside-seasons .* game-beside-games '
    local clock
    for clock in precise tick; do
        run 0 --workload expiry --variant holdfast,bare-cas --clock $clock --threads 2 --ms 5 \
            --repeats 1
    done
    printf 'section,row,seat\nA,1,1\nA,1,2\nA,1,3\n' >three.csv
    run 0 --workload rush,sale-rush,sell-out,pack-fours --variant holdfast --venue three.csv --threads 2 \
        --steps 300 --repeats 1
}

"$1"
