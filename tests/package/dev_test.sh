#!/bin/bash
# Runs ./dev among stand-ins, so that it installs and compiles nothing: dev_test.sh CASE SOURCE_DIR
set -euo pipefail
source=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir bin
export HOLDFAST_BUILD=$scratch/build

fail() {
    echo "FAILED: $*" >&2
    cat out >&2
    exit 1
}

stand_in() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

after_install() {
    cmake -S "$source" -B build -DBUILD_TESTING=OFF -DHOLDFAST_CORE_ONLY=ON >out 2>&1
    stand_in dpkg-query 'echo installed'
    stand_in node 'exit 1'
    stand_in cmake "[ \$1 = --build ] || exec '$(command -v cmake)' \"\$@\""
    PATH=$scratch/bin:$PATH "$source/dev" test --show-only >out 2>&1 || fail "./dev test failed"
    grep -q dev_after_install out || fail "./dev test found no tests"
}

without_apt() {
    local program
    for program in dirname realpath grep; do
        ln -s "$(command -v "$program")" bin
    done
    stand_in cmake 'exit 1'
    PATH=$scratch/bin "$source/dev" run >out 2>&1 && fail "./dev run went on"
    grep -q 'urcu-bp.h.*liburcu-dev' out || fail "a missing header is not named"
    grep -q gnuplot out || fail "a missing program is not named"
    ! grep -q cmake out || fail "a program that is there is named"
}

"$1"
