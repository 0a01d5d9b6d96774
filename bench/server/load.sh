#!/usr/bin/env bash
# Loads holdfast-server with wrk over loopback. docs/server.md explains the figures.
set -euo pipefail

if [[ $# -ne 1 || $1 == -* ]]; then
    cat <<'USAGE'
Usage: bench/server/load.sh VENUE_FILE
Settings, from the environment:
  SERVER       the program; build/bin/holdfast-server
  ROUNDS       5
  DURATION     seconds for each run; 2
  THREADS      the server's loops, and wrk's threads; half the processors
  CONNECTIONS  64
  VIEWERS      1000
  TMPDIR       where the database goes: use a real disk
USAGE
    [[ ${1:-} == --help ]] && exit 0
    exit 2
fi

here=$(cd "$(dirname "$0")" && pwd)
server=${SERVER:-$here/../../build/bin/holdfast-server}
rounds=${ROUNDS:-5} duration=${DURATION:-2} connections=${CONNECTIONS:-64} viewers=${VIEWERS:-1000}
threads=${THREADS:-$((($(nproc) + 1) / 2))}
export HOLDFAST_TOKEN=load-$$-$RANDOM$RANDOM
ulimit -n "$(ulimit -Hn)"

die() {
    echo "load.sh: $*" >&2
    exit 1
}
for program in wrk curl "$server"; do
    command -v "$program" >/dev/null || die "$program is missing"
done

work=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null; wait; rm -rf "$work"' EXIT
printf 'section,row,seat,capacity\nField,,,4000000\n' >"$work/field.csv"
"$server" --venue "$1" --venues "$work" --db "$work/sales.db" --port 0 --threads "$threads" \
    >"$work/log" &
pid=$!
until url=$(grep -so 'http://.*' "$work/log"); do
    kill -0 $pid 2>/dev/null || die "the server did not start"
    sleep 0.1
done

api() { # METHOD PATH [BODY]
    curl -sS --fail-with-body --noproxy '*' -X "$1" -H "Authorization: Bearer $HOLDFAST_TOKEN" \
        ${3:+-d "$3"} "$url$2"
}
number() { sed -E "s/.*\"$1\":([0-9]+).*/\1/"; }
metric() { api GET /metrics | awk -v name="holdfast_$1" '$1 == name { print $2 }'; }
resident_kb() { awk '/^VmRSS/ { print $2 }' "/proc/$pid/status"; }
calculate() { awk "BEGIN { printf \"$1\", $2 }"; }
median() { cut -d' ' -f"$1" "$work/rounds" | sort -g | sed -n "$(((rounds + 1) / 2))p"; }

# Sets rate, p99_ms, succeeded and seconds.
load() { # WORKLOAD EVENT [CONNECTIONS]
    local errors
    read -r _ rate p99_ms succeeded seconds errors < <(
        wrk -t "$threads" -c "${3:-$connections}" -d "${duration}s" -s "$here/load.lua" "$url" \
            -- "$1" "$2" "$seats" | grep '^result')
    [[ $errors == 0 && $(metric 'responses_total{class="5xx"}') == 0 ]] || die "$1 met errors"
}

# Sets audit, and ends the script unless that is clean.
audit_and_retire() {
    audit=$(api POST "/events/$1/audit") || die "the audit of $1 failed: $audit"
    api DELETE "/events/$1"
}

seats=$(api GET /events/default | number seats)
echo "$seats seats, $threads loop(s), $connections connections, runs of $duration s"

# First, while the process is still small.
before_kb=$(resident_kb)
wrk -t 1 -c "$viewers" -d 600s --timeout 600s "$url/events/default/stream" >/dev/null &
watcher=$!
until (($(metric viewers) >= viewers)); do
    kill -0 $watcher 2>/dev/null || die "the viewers did not connect"
    sleep 0.1
done
load churn default "$threads"
(($(metric viewers) >= viewers)) || die "viewers were dropped"
echo "memory: $before_kb kB idle, $(resident_kb) kB with $viewers viewers of a changing map"
kill $watcher
audit_and_retire default

printf '%-6s %10s %7s | %10s %7s %6s %8s | %10s %7s %6s\n' \
    round healthz/s 'p99 ms' rush/s 'p99 ms' ratio granted grants/s 'p99 ms' ratio
row() { printf '%-6s %10s %7s | %10s %7s %6s %8s | %10s %7s %6s\n' "$@"; }
for ((round = 1; round <= rounds; round++)); do
    load health none
    health=$rate
    figures=("$rate" "$p99_ms")
    api PUT "/events/rush$round" >/dev/null
    load rush "rush$round"
    figures+=("$rate" "$p99_ms" "$(calculate %.2f "$rate / $health")" "$succeeded")
    audit_and_retire "rush$round"
    api PUT "/events/grants$round" '{"venue":"field.csv"}' >/dev/null
    load grants "grants$round"
    figures+=("$rate" "$p99_ms" "$(calculate %.2f "$rate / $health")")
    audit_and_retire "grants$round"
    row "$round" "${figures[@]}"
    echo "${figures[*]}" >>"$work/rounds"
done
mapfile -t medians < <(for column in {1..9}; do median "$column"; done)
row median "${medians[@]}"

api PUT /events/paid '{"venue":"field.csv"}' >/dev/null
commits=$(metric commits_total)
load confirms paid
commits=$(($(metric commits_total) - commits))
audit_and_retire paid
sold=$(number sold <<<"$audit")
echo "durable confirms: $(calculate %.0f "$sold / $seconds") a second, each after its own hold;" \
    "$(calculate %.1f "$sold / $commits") a commit; p99 $p99_ms ms"
echo "every audit was clean"
