# shellcheck shell=bash
# Starts private servers on 127.0.0.1 under $scratch, and stops them. Sourced by compare.sh.
# A server counts as started only when its own log says so, so no stranger's port is ever called.

postgres_pid=

die() {
    echo "compare: $*" >&2
    exit 1
}

make_scratch() {
    # /tmp is often in memory, where a flush costs nothing.
    scratch=$(mktemp -d "${TMPDIR:-/var/tmp}/holdfast-compare.XXXXXX")
    trap stop_all EXIT
    trap 'exit 130' INT
    trap 'exit 143' TERM HUP PIPE
    scratch=$(realpath "$scratch")
    secret=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
}

# shellcheck disable=SC2317 # called by the trap
stop_all() {
    trap '' INT TERM HUP PIPE
    local pid
    for pid in $(jobs -pr); do
        kill -TERM "$pid" 2>/dev/null || true
        # Otherwise PostgreSQL waits for its clients, and writes a checkpoint.
        [[ $pid != "$postgres_pid" ]] || kill -QUIT "$pid" 2>/dev/null || true
    done
    wait
    rm -rf "$scratch"
}

# Runs a command so that a signal to this script is handled at once.
interruptibly() {
    "$@" &
    wait $!
}

# launch NAME READY COMMAND...: false if the command ends before it logs READY. Sets $pid.
launch() {
    local log=$scratch/$1.log ready=$2 tries
    shift 2
    : >"$log"
    "$@" </dev/null >>"$log" 2>&1 &
    pid=$!
    for ((tries = 0; tries < 1200; tries++)); do
        grep -q "$ready" "$log" && return
        kill -0 "$pid" 2>/dev/null || return 1
        sleep 0.05
    done
    die "no \"$ready\" after a minute: $(tail -n 5 "$log")"
}

# launch_on_free_port PORT_OPTION NAME READY COMMAND...: sets $pid and $port.
launch_on_free_port() {
    local option=$1 attempt
    shift
    for attempt in 1 2 3 4 5; do
        port=$((20000 + RANDOM % 10000))
        launch "$@" "$option" "$port" && return
    done
    die "$1 did not start in $attempt attempts: $(tail -n 5 "$scratch/$1.log")"
}

find_postgres() {
    local folder
    while read -r folder; do
        [[ -x $folder/postgres && -x $folder/initdb ]] && echo "$folder" && return
    done < <(
        dirname "$(realpath -m "$(command -v postgres || echo /)")"
        pg_config --bindir 2>/dev/null
        printf '%s\n' /usr/lib/postgresql/*/bin | sort -rV
    )
    return 1
}

# start_postgres BIN_FOLDER: sets $postgres_address.
start_postgres() {
    local home=$scratch/postgres as_owner=(env -i -C "$scratch/postgres" "PATH=$PATH" LC_ALL=C)
    mkdir -m 700 "$home"
    echo "$secret" >"$home/password"
    # PostgreSQL refuses to run as root.
    if ((EUID == 0)); then
        chmod 711 "$scratch"
        chown -R nobody "$home"
        as_owner+=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
    fi
    "${as_owner[@]}" "$1/initdb" --pgdata "$home/data" --username bench --auth scram-sha-256 \
        --pwfile "$home/password" --no-sync >"$scratch/initdb.log" 2>&1 ||
        die "initdb failed: $(tail -n 5 "$scratch/initdb.log")"
    launch_on_free_port -p postgres "ready to accept connections" "${as_owner[@]}" "$1/postgres" \
        -D "$home/data" -c listen_addresses=127.0.0.1 -c unix_socket_directories= \
        -c max_connections=300 -c shared_buffers=256MB -c max_wal_size=4GB \
        -c checkpoint_timeout=1h
    postgres_pid=$pid
    postgres_address="host=127.0.0.1 hostaddr=127.0.0.1 port=$port user=bench password=$secret"
    postgres_address+=" dbname=postgres sslmode=disable gssencmode=disable"
}

# start_redis NAME PROGRAM OPTION...: sets $port.
start_redis() {
    mkdir -m 700 "$scratch/$1"
    launch_on_free_port --port "$1" "Ready to accept connections" "${@:2}" --bind 127.0.0.1 \
        --dir "$scratch/$1" --save ""
}

# start_holdfast_server PROGRAM VENUE: exports its address.
start_holdfast_server() {
    local home=$scratch/server
    mkdir -m 700 "$home" "$home/venues"
    HOLDFAST_TOKEN=$secret launch server "Listening on" "$1" --host 127.0.0.1 --port 0 \
        --venue "$2" --venues "$home/venues" --db "$home/sales.db" ||
        die "holdfast-server did not start: $(tail -n 5 "$scratch/server.log")"
    HOLDFAST_BENCH_SERVER=$(sed -n 's/^Listening on //p' "$scratch/server.log")
    export HOLDFAST_BENCH_SERVER HOLDFAST_BENCH_SERVER_TOKEN=$secret
    export HOLDFAST_BENCH_SERVER_VENUES=$home/venues HOLDFAST_BENCH_SERVER_PID=$pid
}
