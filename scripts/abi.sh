#!/bin/bash
# Records the shared libraries' interface in abi/, or compares them with that record:
# abi.sh BUILD_DIR [--check]
set -euo pipefail
build=$1 mode=${2:-}
cd "$(dirname "$0")/.."
if [[ $mode && $mode != --check ]]; then
    echo "abi: unknown option '$mode'; the only one is --check" >&2
    exit 2
fi
if [[ $(uname -m) != x86_64 ]]; then
    echo "abi: skipped, since the record is of x86-64"
    exit
fi

cmake -S . -B "$build" -G Ninja -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_C_COMPILER=gcc -DCMAKE_C_FLAGS="-fdebug-prefix-map=$PWD=." >/dev/null
cmake --build "$build" --target holdfast holdfast_formats holdfast_store -- --quiet

for library in libholdfast libholdfast-formats libholdfast-store; do
    abidw --headers-dir include/holdfast --drop-private-types --drop-undefined-syms \
        --exported-interfaces-only --no-corpus-path --no-comp-dir-path --no-show-locs \
        --no-elf-needed --type-id-style hash --suppressions abi/private.suppr \
        --out-file "$build/$library.abi" \
        "$build/lib/$library.so"
    if [[ ! $mode ]]; then
        cp "$build/$library.abi" abi/
        echo "abi: recorded abi/$library.abi"
    elif abidiff --no-added-syms "abi/$library.abi" "$build/$library.abi"; then
        echo "abi: $library keeps its recorded interface"
    else
        echo "abi: $library breaks programs built against its recorded interface" >&2
        exit 1
    fi
done
