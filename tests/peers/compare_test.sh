#!/usr/bin/env bash
# compare_test.sh CASE BUILD_DIR ANSWERS_PROGRAM
set -euo pipefail
export HOLDFAST_BUILD=$2
answers=$3
compare=$(dirname "$0")/../../bench/peers/compare.sh
bench=$HOLDFAST_BUILD/bin/holdfast-bench
# shellcheck source=tests/support/program.sh
source "$(dirname "$0")/../support/program.sh"
# Under root, PostgreSQL runs as another user, who must be able to reach its folder.
chmod 711 "$scratch"
export TMPDIR=$scratch
unset "${!HOLDFAST_BENCH_@}"

# expect STATUS TEXT COMMAND...
expect() {
    expect_status "$1" "${@:3}"
    cat "$scratch/out" "$scratch/err" >"$scratch/output"
    grep -qF -- "$2" "$scratch/output" || fail "${*:3} did not say \"$2\""
}

is_built() {
    [[ $("$bench" --list) == *" $1 "* ]]
}

# Whether the last run of compare.sh had the variant's server.
was_served() {
    local first=${1/#pg-*/pg-update}
    is_built "$1" && ! grep -qE "^Skipping ($first|${1/holdfast-module/redis}):" "$scratch/output"
}

expect_nothing_left() {
    ! compgen -G "$scratch/holdfast-compare.*" >/dev/null || fail "the scratch folder is left"
    local pid
    (($(wc -w <"$scratch/pids") > 0)) || fail "no process was recorded"
    for pid in $(<"$scratch/pids"); do
        [[ ! -e /proc/$pid ]] || fail "process $pid is left"
    done
}

test_refusals() {
    local variant
    for variant in pg-update redis holdfast-module holdfast-server; do
        is_built $variant || continue
        expect 2 "$variant cannot run: set HOLDFAST_BENCH_" "$bench" --variant $variant
    done
    if is_built pg-update; then
        HOLDFAST_BENCH_POSTGRES="host=$scratch" expect 2 "a host and a port" "$bench" --variant pg-update
    fi
    expect 0 holdfast "$bench" --workload cart-2 --threads 1 --repeats 1 --steps 10 --full
    ! grep -qE 'sqlite|socket|skipping' "$scratch/output" || fail "a peer is in the default run"
    expect 0 Usage: "$compare" --help
    expect 2 "no option '--fast'" "$compare" --fast
    expect 2 "--ms takes" "$compare" --ms soon
}

test_answers() {
    local variant
    expect 0 "Scratch folder" "$compare" -- "$answers"
    for variant in sqlite pg-update pg-for-update pg-skip-locked redis holdfast-{module,server}; do
        ! was_served "$variant" || grep -qx "$variant: passed" "$scratch/output" || fail "no $variant"
    done
    cat "$scratch/output"
}

# expect_row FILE VARIANT DURABILITY
expect_row() {
    was_served "$2" || return 0
    grep -q "^sale-rush,$2,2,[1-9].*,\"$3" "$scratch/results/$1.csv" || fail "$1.csv lacks $2 with $3"
}

test_report() {
    expect 0 "The CSV files" "$compare" --threads 2 --repeats 1 --ms 5 --buyers 30 \
        --only in-process,sales,durable-sales --out "$scratch/results"
    expect_row in-process sqlite none
    expect_row sales pg-update "logged later"
    expect_row sales redis none
    expect_row durable-sales pg-skip-locked "sales and refunds"
    expect_row durable-sales holdfast-module "every write"
    expect_row durable-sales holdfast-server "sales and refunds"
    ! was_served holdfast-server ||
        grep -q '^sale-rush,holdfast-server,.*server_cpu_us=[0-9.]*[1-9]' "$scratch/results/durable-sales.csv" ||
        fail "the server's CPU is not reported"
    ! grep -q ,network, "$scratch/results/in-process.csv" || fail "a network figure is among the others"
}

test_cleanup() {
    # shellcheck disable=SC2016 # for the inner shell, whose parent is compare.sh
    local record='grep -ls "^PPid:.$PPID$" /proc/[0-9]*/status | cut -d/ -f3 >"$TMPDIR/pids"'
    expect 3 "Scratch folder" "$compare" -- sh -c "$record; exit 3"
    expect_nothing_left
    expect 130 "Scratch folder" env --default-signal=INT "$compare" -- \
        sh -c "$record; kill -INT \$PPID; exec sleep 600"
    expect_nothing_left
}

"test_$1"
