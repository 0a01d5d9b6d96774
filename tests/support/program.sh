# shellcheck shell=bash
# Sourced by the shell tests that run a program. It makes the folder $scratch, which is removed when
# the test exits.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# fail MESSAGE: ends the test, and shows what the last command under expect_status printed.
fail() {
    echo "FAILED: $*" >&2
    [[ ! -e $scratch/out ]] || cat "$scratch/out" "$scratch/err" >&2
    exit 1
}

# expect_status STATUS COMMAND...: leaves the command's output in $scratch/out and $scratch/err.
expect_status() {
    local status=0
    "${@:2}" >"$scratch/out" 2>"$scratch/err" || status=$?
    ((status == $1)) || fail "${*:2} exited with $status, not $1"
}

# skip_without PROGRAM...: tells CTest that the test was skipped, unless all are installed.
skip_without() {
    local needed
    for needed; do
        command -v "$needed" >/dev/null && continue
        echo "skipped: $needed is not installed"
        exit 77
    done
}
