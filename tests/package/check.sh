#!/bin/bash
# Uses Holdfast from outside the checkout, by one route: check.sh ROUTE SOURCE_DIR BUILD_DIR
set -euo pipefail
route=$1 source=$2 build=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$source/tests/package/consumer" consumer
unset LD_LIBRARY_PATH

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

formats=OFF
[[ -e $build/lib/libholdfast-formats.so ]] && formats=ON
store=OFF
[[ -e $build/lib/libholdfast-store.so ]] && store=ON

use_from_cmake() {
    cmake -S consumer -B consumer-build -DWITH_FORMATS=$formats -DWITH_STORE=$store "$@"
    cmake --build consumer-build
    ctest --test-dir consumer-build --output-on-failure --no-tests=error
}

# Links one source against a package, shared and then static, and runs it.
use_from_pkg_config() {
    local package=$1 compiler=$2 file=$3 flags
    read -ra flags <<<"$(pkg-config --cflags --libs "$package")"
    "$compiler" "$file" "${flags[@]}" -pthread -Wl,-rpath,"$libdir" -o shared
    ./shared
    read -ra flags <<<"$(pkg-config --static --cflags --libs "$package" |
        sed -E 's/-l(holdfast[a-z_-]*)/-l:lib\1.a/g')"
    "$compiler" "$file" "${flags[@]}" -o static
    [[ $(readelf -d static) != *libholdfast* ]] || fail "the static program needs a shared library"
    ./static
}

check_libraries() {
    local library
    for library in "$libdir"/libholdfast*.so; do
        [[ $(readelf -d "$library") == *"soname: [${library##*/}.1]"* ]] || fail "$library: SONAME"
        nm -D --defined-only -j "$library" | grep -v '^hf_' && fail "$library exports the above"
    done
    nm -g --defined-only -j "$libdir"/libholdfast*.a | grep -Ev '^(hfi?_|$)|:$' &&
        fail "the names above could clash with a host's"
    readelf -d "$libdir/libholdfast.so" | grep NEEDED | grep -Ev '\[(liburcu|libc\.|ld-|libpthread)' &&
        fail "the core needs more than liburcu"
    return 0
}

# Each header stands alone in both languages, and a C++ program can link all that is exported.
check_headers() {
    local header standard strict=(-Wall -Wextra -Wpedantic -Wshadow -Werror -I "$prefix/include")
    cc -std=c11 "${strict[@]}" -fsyntax-only -include stddef.h -x c "$prefix"/include/holdfast/*.h
    for header in "$prefix"/include/holdfast/*.h; do
        for standard in 11 17 20; do
            echo "#include <holdfast/${header##*/}>" |
                c++ -std=c++$standard "${strict[@]}" -Wold-style-cast -fsyntax-only -x c++ -
        done
    done
    {
        echo '#include <holdfast/holdfast.h>'
        [[ $formats == OFF ]] || echo '#include <holdfast/formats.h>'
        [[ $store == OFF ]] || echo '#include <holdfast/store.h>'
        nm -D --defined-only -j "$libdir"/libholdfast*.so | sed -n 's/^hf_.*/auto use_& = &;/p'
        echo 'int main() {}'
    } >everything.cpp
    c++ -std=c++11 "${strict[@]}" everything.cpp "$libdir"/libholdfast*.so -o everything
}

check_programs() {
    local program
    for program in "$prefix"/bin/*; do
        [[ -e $program ]] || continue
        "$program" --help >/dev/null || fail "$program does not run from its prefix"
        ldd "$program" | grep libholdfast | grep -vF "$prefix" && fail "$program looks elsewhere"
    done
    return 0
}

# Moves an installed tree first, to show that nothing in it knows where it was put.
adopt() {
    prefix=$scratch/moved
    mv "$1" "$prefix"
    libdir=$(dirname "$(find "$prefix" -name libholdfast.a)")
    export PKG_CONFIG_PATH=$libdir/pkgconfig
}

case $route in
install)
    cmake --install "$build" --prefix "$scratch/installed"
    adopt installed
    check_libraries
    check_headers
    check_programs
    use_from_cmake -DCMAKE_PREFIX_PATH="$prefix"
    use_from_pkg_config holdfast cc "$source/examples/first/first.c"
    use_from_pkg_config holdfast c++ consumer/core.cpp
    [[ $formats == OFF ]] || use_from_pkg_config holdfast-formats cc consumer/formats.c
    [[ $store == OFF ]] || use_from_pkg_config holdfast-store cc consumer/store.c
    ;;
cpack)
    cpack --config "$build/CPackConfig.cmake" -G TGZ -B "$scratch/packages"
    mkdir unpacked
    tar -xf packages/holdfast-*.tar.gz -C unpacked --strip-components 1
    adopt unpacked
    check_programs
    use_from_cmake -DCMAKE_PREFIX_PATH="$prefix"
    ;;
fetch)
    # A repository of the working tree, so that uncommitted changes are what is tested.
    mkdir origin
    tar -cC "$source" --exclude='./build*' --exclude=./node_modules --exclude=./.git . |
        tar -xC origin
    git -C origin init -q -b main
    git -C origin add .
    git -C origin -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
        commit -qm Snapshot
    use_from_cmake -DHOLDFAST_URL="file://$scratch/origin"
    cmake --install consumer-build --prefix "$scratch/unasked"
    [[ ! -e unasked ]] || fail "a subproject installed this unasked: $(find unasked -type f)"
    use_from_cmake -DHOLDFAST_INSTALL=ON
    cmake --install consumer-build --prefix "$scratch/asked"
    adopt asked
    rm -r consumer-build
    use_from_cmake -DCMAKE_PREFIX_PATH="$prefix"
    ;;
core_only)
    # Neither pkg-config nor CMake can find any library but liburcu.
    mkdir visible
    cp "$(pkg-config --variable=pcfiledir liburcu-bp)"/liburcu*.pc visible
    PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$scratch/visible cmake -S "$source" -B bare \
        -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=None -DCMAKE_FIND_ROOT_PATH="$scratch/visible" \
        -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY
    cmake --build bare
    cmake --install bare --prefix "$scratch/installed"
    adopt installed
    formats=OFF store=OFF
    check_libraries
    use_from_pkg_config holdfast cc consumer/core.c
    ;;
no_liburcu)
    # Nor is there a pkg-config. Such a build must say what it leaves out, and serve its users.
    cmake -S "$source" -B bare -DHOLDFAST_CORE_ONLY=ON -DCMAKE_BUILD_TYPE=None \
        -DPKG_CONFIG_EXECUTABLE=/bin/false | tee configure.log
    grep -q 'Skipping the catalog.*liburcu' configure.log || fail "the catalog goes without a word"
    cmake --build bare
    cmake --install bare --prefix "$scratch/installed"
    adopt installed
    grep -rlE 'lurcu|urcu-|liburcu.*\.so' "$libdir" && fail "the files above need liburcu"
    formats=OFF store=OFF
    use_from_cmake -DCMAKE_PREFIX_PATH="$prefix"
    use_from_pkg_config holdfast cc consumer/core.c
    # Without HOLDFAST_CORE_ONLY it configures too.
    cmake -S "$source" -B whole -DPKG_CONFIG_EXECUTABLE=/bin/false
    ;;
32_bits)
    # CMake's checks link nothing here, so no 32-bit C library is needed.
    echo 'int x;' | cc -m32 -fsyntax-only -x c - || exit 77
    cmake -S "$source" -B narrow -DCMAKE_C_FLAGS=-m32 \
        -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY 2>errors && fail "it was configured"
    grep -q 'needs a 64-bit target' errors || fail "the cause is not named: $(<errors)"
    ;;
*) fail "unknown route $route" ;;
esac
