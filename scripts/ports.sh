#!/bin/bash
# Builds the core for other systems and runs its tests there: ports.sh BUILD_DIR [--quick] [PORT...]
# --quick leaves out the tests that are labelled slow or scheduled.
set -euo pipefail
build=$1
shift
cd "$(dirname "$0")/.."
all_ports=(arm64 musl musl-posix glibc-posix)

target=all filter=()
if [[ ${1:-} == --quick ]]; then
    target=quick_tests filter=(--label-exclude 'slow|scheduled')
    shift
fi

# Sets `options` to those that CMake needs for a port.
choose_options() {
    case $1 in
    arm64)
        options=(-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_SYSTEM_NAME=Linux
            -DCMAKE_SYSTEM_PROCESSOR=aarch64
            '-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;/usr/aarch64-linux-gnu')
        ;;
    musl) options=(-DCMAKE_C_COMPILER=musl-gcc) ;;
    musl-posix) options=(-DCMAKE_C_COMPILER=musl-gcc -DHOLDFAST_POSIX=ON) ;;
    glibc-posix) options=(-DCMAKE_C_COMPILER=gcc -DHOLDFAST_POSIX=ON) ;;
    *)
        echo "ports: no port '$1'; there are: ${all_ports[*]}" >&2
        exit 2
        ;;
    esac
    # The libraries that pkg-config knows are for this machine's processor and C library.
    [[ $1 == glibc-posix ]] || options+=(-DPKG_CONFIG_EXECUTABLE=/bin/false)
}

(($#)) || set -- "${all_ports[@]}"
for port; do
    choose_options "$port"
done
for port; do
    echo "--- $port"
    choose_options "$port"
    cmake -S . -B "$build/$port" -G Ninja -DHOLDFAST_CORE_ONLY=ON -DBUILD_TESTING=ON \
        -DHOLDFAST_WERROR=ON "${options[@]}" | sed -n '/Skipping/p'
    cmake --build "$build/$port" --parallel "$(nproc)" --target "$target" -- --quiet -k 0
    ctest --test-dir "$build/$port" --parallel "$(nproc)" --output-on-failure --no-tests=error \
        "${filter[@]}"
done
