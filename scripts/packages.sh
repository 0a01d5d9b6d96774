# shellcheck shell=bash
# The packages that each job needs, and their installation. Sourced by ./dev and .ci/run.

# Group, Debian package, and the program or header that shows it to be there.
PACKAGES='
core      gcc                    cc
core      libc6-dev              stdio.h
core      cmake                  cmake
core      ninja-build            ninja
core      pkg-config             pkg-config
core      liburcu-dev            urcu/urcu-bp.h
formats   libcsv-dev             csv.h
formats   libjansson-dev         jansson.h
formats   libutf8proc-dev        utf8proc.h
store     libsqlite3-dev         sqlite3.h
store     libxxhash-dev          xxhash.h
rivals    libck-dev              ck_spinlock.h
charts    gnuplot-nox            gnuplot
server    libevent-dev           event2/event.h
server    node-llhttp            llhttp.h
server    libsqlite3-dev         sqlite3.h
server    libcurl4-openssl-dev   curl/curl.h
server    libsodium-dev          sodium.h
redis     redis-server           redis-server
redis     redis-tools            redis-cli
redis     libhiredis-dev         hiredis/hiredis.h
peers     libsqlite3-dev         sqlite3.h
peers     libpq-dev              pg_config
postgres  postgresql             postgres
postgres  wrk                    wrk
tests     libcriterion-dev       criterion/criterion.h
tests     g++                    c++
tests     make                   make
tests     git                    git
tests     curl                   curl
tests     sqlite3                sqlite3
tests     jq                     jq
tests     nodejs                 node
tests     npm                    npm
browser   chromium-headless-shell chromium-headless-shell
lint      clang                  clang
lint      libclang-rt-dev        -
lint      clang-format           clang-format
lint      clang-tidy             clang-tidy
lint      shellcheck             shellcheck
abi       abigail-tools          abidiff
ci        clang                  clang
ci        libclang-rt-dev        -
ci        llvm                   -
ports     gcc-aarch64-linux-gnu  aarch64-linux-gnu-gcc
ports     libc6-dev-arm64-cross  -
ports     qemu-user              qemu-aarch64
ports     musl-tools             musl-gcc
'

TEST_GROUPS=(core formats store rivals charts server redis peers tests)
# Ubuntu has Chromium only as a snap. Without a browser, the tests that need one are skipped.
if grep -qsx ID=debian /etc/os-release; then
    TEST_GROUPS+=(browser)
fi

is_present() {
    local package=$1 sign=$2
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] && return
    case $sign in
    -) false ;;
    *.h) cc -E -include "$sign" -x c /dev/null >/dev/null 2>&1 ;;
    *) command -v "$sign" >/dev/null ;;
    esac
}

apt_install() {
    local as_root=()
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "There is no sudo. As root, run: apt-get update && apt-get install $*" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    echo "Installing with ${as_root[*]:+sudo }apt-get: $*" >&2
    # One unreachable source fails the update, though the others may have all that is needed.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
        -o DPkg::Lock::Timeout=300 --no-install-recommends "$@" >&2
}

# Installs what the given groups lack. Without apt, names it and exits.
need() {
    local group package sign missing=() signs=()
    while read -r group package sign; do
        if [[ " $* " == *" $group "* && " ${missing[*]} " != *" $package "* && $package ]] &&
            ! is_present "$package" "$sign"; then
            missing+=("$package")
            signs+=("  $sign (Debian's $package)")
        fi
    done <<<"$PACKAGES"
    ((${#missing[@]})) || return 0
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        printf '%s\n' "Install these with your system's package manager, then try again:" \
            "${signs[@]}" >&2
        exit 1
    fi
    apt_install "${missing[@]}"
}

node_is_recent() {
    node -e 'process.exit(parseInt(process.versions.node) >= 18 ? 0 : 1)'
}

install_node_modules() {
    local root=$1
    if ! node_is_recent; then
        echo "Node.js 18 or later is needed; this is $(node --version)." >&2
        exit 1
    fi
    if [[ $root/package-lock.json -nt $root/node_modules/.package-lock.json ]]; then
        echo "Installing the packages of package.json into node_modules/" >&2
        (cd "$root" && npm ci --ignore-scripts --no-audit --no-fund >&2)
    fi
}
