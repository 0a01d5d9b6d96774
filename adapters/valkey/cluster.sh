#!/usr/bin/env bash
# Starts and stops a local cluster of three primaries and three replicas with the module loaded.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
module=${HOLDFAST_MODULE:-$root/build/lib/holdfast-valkey.so}
dir=${HOLDFAST_CLUSTER_DIR:-$root/build/cluster}
first_port=${HOLDFAST_CLUSTER_PORT:-7001}
nodes=(0 1 2 3 4 5)

usage() {
    cat <<EOF
Usage: ./dev cluster [start|stop]

start runs three empty primaries, each with a replica, on 127.0.0.1, deleting any earlier data.
stop ends them and deletes their data.

  HOLDFAST_CLUSTER_PORT  the first of six ports (7001); each node also uses its port plus 10000
  HOLDFAST_CLUSTER_DIR   where the nodes keep their files (build/cluster)
  HOLDFAST_SERVER        the server (valkey-server if it is on the path, else redis-server)
  HOLDFAST_MODULE        the module (build/lib/holdfast-valkey.so)
EOF
}

die() {
    echo "cluster: $*" >&2
    exit 1
}

# Prints a node's process id if it is running. A stale id may belong to another process by now, so
# the process must also be working in the node's folder.
pid_of() {
    local pid
    pid=$(cat "$dir/node$1/pid" 2>/dev/null) || return 1
    [[ /proc/$pid/cwd -ef $dir/node$1 ]] && echo "$pid"
}

stop() {
    local node pid
    for node in "${nodes[@]}"; do
        if pid=$(pid_of "$node"); then
            kill -KILL "$pid"
            while pid_of "$node" >/dev/null; do sleep 0.02; done
        fi
        rm -rf "${dir:?}/node$node"
    done
    rmdir "$dir" 2>/dev/null || true
}

# Waits until a node's log has a line, and fails with the log if the node has ended or never does.
await_log() {
    local tries
    for ((tries = 0; tries < 1200; tries++)); do
        grep -qE "$2" "$dir/node$1/log" && return
        kill -0 "$(cat "$dir/node$1/pid")" 2>/dev/null || break
        sleep 0.05
    done
    tail -n 5 "$dir/node$1/log" >&2
    die "the node on port $((first_port + $1)) did not start"
}

start_node() {
    mkdir -p "$dir/node$1"
    : >"$dir/node$1/log"
    nohup "$server" --bind 127.0.0.1 --port $((first_port + $1)) --dir "$dir/node$1" \
        --loadmodule "$module" --cluster-enabled yes --cluster-node-timeout 2000 \
        --cluster-allow-replica-migration no --appendonly yes --save "" \
        --repl-diskless-sync-delay 0 --repl-ping-replica-period 1 --enable-debug-command local \
        </dev/null >>"$dir/node$1/log" 2>&1 &
    echo $! >"$dir/node$1/pid"
}

start() {
    local node cli addresses=()
    server=$(command -v "${HOLDFAST_SERVER:-valkey-server}") ||
        server=$(command -v "${HOLDFAST_SERVER:-redis-server}") ||
        die "cannot find ${HOLDFAST_SERVER:-valkey-server or redis-server}"
    cli=$(command -v valkey-cli || command -v redis-cli) || die "cannot find valkey-cli or redis-cli"
    [[ -x $module ]] || die "$module is missing or not executable; build it first"
    [[ $first_port =~ ^[1-9][0-9]{0,4}$ && $first_port -le 55530 ]] ||
        die "HOLDFAST_CLUSTER_PORT must be a port up to 55530"
    module=$(realpath "$module")
    for node in "${nodes[@]}"; do
        if pid_of "$node" >/dev/null; then die "a cluster is running in $dir; stop it first"; fi
    done

    stop
    trap stop EXIT
    for node in "${nodes[@]}"; do
        start_node "$node"
        addresses+=("127.0.0.1:$((first_port + node))")
    done
    # A node's own log shows that it, and no stranger, has the port.
    for node in "${nodes[@]}"; do await_log "$node" "Ready to accept connections"; done
    "$cli" --cluster create "${addresses[@]}" --cluster-replicas 1 --cluster-yes \
        >"$dir/node0/create.log" 2>&1 || die "$(cat "$dir/node0/create.log")"
    for node in "${nodes[@]}"; do await_log "$node" "Cluster state changed: ok"; done
    for node in "${nodes[@]:3}"; do await_log "$node" "sync: Finished with success"; done
    trap - EXIT

    echo "Three primaries and three replicas are on 127.0.0.1:$first_port-$((first_port + 5))."
    echo "Connect with: $(basename "$cli") -c -p $first_port"
    echo "Stop with:    ./dev cluster stop"
}

case "$#:${1:-start}" in
[01]:start) start ;;
1:stop) stop ;;
1:-h | 1:--help) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
