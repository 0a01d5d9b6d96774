#!/usr/bin/env bash
# Measures Holdfast against SQLite, PostgreSQL and Redis. docs/benchmarks.md gives the method.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${HOLDFAST_BUILD:-$root/build}
bench=$build/bin/holdfast-bench
# shellcheck source=bench/peers/servers.sh
source "$root/bench/peers/servers.sh"

usage() {
    cat <<'END'
Usage: ./dev compare [OPTIONS] [-- COMMAND...]

Starts PostgreSQL, Redis and holdfast-server on 127.0.0.1 in a scratch folder, measures them for
about two minutes, and stops them. A peer that is not installed or not built is skipped.

  --only LIST     some of the parts: in-process, holds, sales, durable-sales and store.
                  The last runs only when named, and takes only --repeats
  --venue FILE    the seat map for the rush; the sample arena
  --threads LIST  threads, each with its own connection; 1,8
  --repeats N     rounds; 3
  --ms N          the length of a timed run; 150
  --buyers N      buyers a thread in a rush over the network; 600
  --out DIR       receives the CSV files and charts; results/peers in the build folder
  -- COMMAND...   runs this instead, with the servers' addresses in HOLDFAST_BENCH_*

HOLDFAST_SERVER names the Redis or Valkey program. The scratch folder is in TMPDIR, or /var/tmp.
END
}

refuse() {
    echo "compare: $*; see --help" >&2
    exit 2
}

declare -A option=([venue]=$root/examples/venues/arena.csv [threads]='1,8' [repeats]=3 [ms]=150
    [buyers]=600 [out]=$build/results/peers [only]='in-process,holds,sales,durable-sales')
while (($#)); do
    case $1 in
    -h | --help) usage && exit ;;
    --) shift && break ;;
    --only | --venue | --threads | --repeats | --ms | --buyers | --out)
        [[ ${2:-} ]] || refuse "$1 needs a value"
        option[${1#--}]=$2
        shift 2
        ;;
    *) refuse "no option '$1'" ;;
    esac
done
for name in repeats ms buyers; do
    [[ ${option[$name]} =~ ^[1-9][0-9]*$ ]] || refuse "--$name takes a positive number"
done
[[ ${option[threads]} =~ ^[1-9][0-9]*(,[1-9][0-9]*)*$ ]] || refuse "--threads takes a list like 1,8"
[[ ${option[only]}, =~ ^((in-process|holds|sales|durable-sales|store),)+$ ]] || refuse "--only has no such part"
[[ -r ${option[venue]} ]] || refuse "cannot read ${option[venue]}"
[[ -x $bench ]] || die "$bench is missing; ./dev compare builds it"
variants=$("$bench" --list)

# usable VARIANT NEEDED FOUND: whether the variant was built and FOUND can be run.
usable() {
    if [[ $variants != *" $1 "* ]]; then
        echo "Skipping $1: holdfast-bench was built without its client library" >&2
    elif [[ ! -x $3 ]]; then
        echo "Skipping $1: there is no $2" >&2
    else
        return 0
    fi
    return 1
}

# Fills $networked with the variants that now have a server.
start_servers() {
    local folder program module=$build/lib/holdfast-valkey.so load=()
    folder=$(find_postgres) || folder=/nonexistent
    if usable pg-update "PostgreSQL server" "$folder/postgres"; then
        start_postgres "$folder"
        networked+=(pg-update pg-for-update pg-skip-locked)
        "$folder/postgres" --version
    fi
    program=$(command -v "${HOLDFAST_SERVER:-redis-server}" ||
        command -v "${HOLDFAST_SERVER:-valkey-server}") || true
    if usable redis "${HOLDFAST_SERVER:-redis-server or valkey-server}" "$program"; then
        networked+=(redis)
        if usable holdfast-module "$module" "$module"; then
            networked+=(holdfast-module)
            load=(--loadmodule "$(realpath "$module")")
        fi
        start_redis redis "$program" "${load[@]}" --appendonly no
        redis_address[off]=127.0.0.1:$port redis_pid[off]=$pid
        start_redis durable-redis "$program" "${load[@]}" --appendonly yes --appendfsync always
        redis_address[on]=127.0.0.1:$port redis_pid[on]=$pid
        "$program" --version
    fi
    if usable holdfast-server "$build/bin/holdfast-server" "$build/bin/holdfast-server"; then
        start_holdfast_server "$build/bin/holdfast-server" "$root/examples/venues/arena.csv"
        networked+=(holdfast-server)
    fi
    echo "Scratch folder $scratch, on $(df --output=fstype "$scratch" | tail -n 1)"
}

# set_durability on|off: whether a sale in PostgreSQL or Redis waits for the disk.
set_durability() {
    export HOLDFAST_BENCH_POSTGRES=${postgres_address:+$postgres_address options=-csynchronous_commit=$1}
    export HOLDFAST_BENCH_REDIS=${redis_address[$1]:-}
    export HOLDFAST_BENCH_POSTGRES_PID=$postgres_pid HOLDFAST_BENCH_REDIS_PID=${redis_pid[$1]:-}
}

# measure NAME TITLE 'VARIANT...' OPTION...
measure() {
    local name=$1 title=$2 chosen=${3% } charts=()
    shift 3
    [[ $chosen && ,${option[only]}, == *,$name,* ]] || return 0
    command -v gnuplot >/dev/null && charts=(--charts "${option[out]}/$name")
    printf '\n==== %s ====\n' "$title"
    interruptibly "$bench" --variant "${chosen// /,}" --venue "${option[venue]}" --no-latency --full \
        --threads "${option[threads]}" --repeats "${option[repeats]}" --ms "${option[ms]}" \
        --csv "${option[out]}/$name.csv" "${charts[@]}" "$@"
}

compare() {
    local in_process="holdfast engine-mutex least-mutex engine-backoff least-backoff" all=${networked[*]}
    usable sqlite holdfast-bench "$bench" && in_process+=" sqlite"
    mkdir -p "${option[out]}"
    measure in-process "In process; nothing is durable" "$in_process" \
        --workload sale-rush,cart-2,sale-refusals,hot-pool
    # Clients are not pinned, since they share the cores with the servers.
    measure holds "Over loopback: holds, which wait for no disk" "$all" --no-pin \
        --workload cart-1,cart-2,sale-refusals,hot-pool
    # A rush has a fixed number of buyers: in a fixed time, a slow store would sell fewer seats and
    # so meet fewer refusals. holdfast-server has no way to sell without waiting for the disk.
    local rush=(--no-pin --workload sale-rush --steps "${option[buyers]}")
    measure sales "Over loopback: sales that wait for no disk" "${all%holdfast-server}" "${rush[@]}"
    set_durability on
    measure durable-sales "Over loopback: sales that are on disk when answered" "$all" "${rush[@]}"
    if [[ ,${option[only]}, == *,store,* ]]; then
        printf '\n==== The store, against the bare disk and PostgreSQL ====\n'
        interruptibly "$bench-store" --folder "$scratch" --repeats "${option[repeats]}"
    fi
    [[ ${option[only]} == store ]] || printf '\nThe CSV files and charts are in %s\n' "${option[out]}"
}

networked=()
postgres_address=
declare -A redis_address=() redis_pid=()
unset "${!HOLDFAST_BENCH_@}" "${!PG@}"
make_scratch
start_servers
set_durability off
if (($#)); then
    interruptibly "$@"
else
    compare
fi
