#!/bin/bash
# Puts each mistake of mutations.txt into a copy of the sources and shows that a test then fails.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

if (($# > 1)) || [[ ${1:-} == -* ]]; then
    echo "Usage: $0 [REGEX]    tries the mistakes whose description matches, or all"
    [[ $1 == --help ]] && exit 0 || exit 2
fi
only=${1:-.}
export HOLDFAST_THOROUGH=1
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r "$here"/../../{CMakeLists.txt,cmake,engine,include} "$copy"
mkdir "$copy"/{bench,programs,tests}
cp -r "$here"/../../programs/common "$copy/programs"
touch "$copy/bench/CMakeLists.txt"
cp -r "$here"/../{CMakeLists.txt,sale,sale_*,schedule,support} "$copy/tests"

# With ccache, putting a source back costs no second compilation.
export CCACHE_BASEDIR=$copy CCACHE_NOHASHDIR=1
cmake -S "$copy" -B "$copy/build" -G Ninja -DCMAKE_C_FLAGS_RELEASE=-O1 \
    -DCMAKE_C_COMPILER_LAUNCHER="$(command -v ccache || true)" >/dev/null

tried=0 missed=0
name='' program='' case_name='' file='' old='' new=''
mkdir "$copy/unchanged"

builds() {
    cmake --build "$copy/build" --target "$program" >"$copy/log" 2>&1
}

passes() {
    HOLDFAST_CASE=$case_name timeout 600 "$copy/$1/$program" --stop-at-first >"$copy/log" 2>&1
}

declare -A has_passed
passes_unchanged() {
    if [[ ! -e $copy/unchanged/$program ]]; then
        builds && cp "$copy/build/tests/bin/$program" "$copy/unchanged" || return 1
    fi
    [[ -n ${has_passed[$program $case_name]:-} ]] || passes unchanged || return 1
    has_passed[$program $case_name]=yes
}

miss() {
    echo "$1 $name"
    missed=$((missed + 1))
}

try_mistake() {
    [[ -n $name && $name =~ $only ]] || return 0
    tried=$((tried + 1))
    local path=$copy/engine/$file original
    original=$(<"$path")
    if [[ $original != *"${old%$'\n'}"* ]]; then
        miss "NO LONGER APPLIES"
        return
    fi
    if ! passes_unchanged; then
        miss "FAILS WITHOUT"
        return
    fi
    printf '%s\n' "${original/"${old%$'\n'}"/"${new%$'\n'}"}" >"$path"
    if ! builds; then
        miss "DOES NOT BUILD"
        cat "$copy/log"
    elif passes build/tests/bin 2>/dev/null; then
        miss "SURVIVED"
    else
        echo "caught   $name"
        grep -m1 '^FAILED' "$copy/log" | sed 's/^FAILED/           by/' || true
    fi
    printf '%s\n' "$original" >"$path"
}

while IFS= read -r line <&3; do
    case $line in
    '= '*)
        try_mistake
        name=${line:2} old='' new=''
        ;;
    '? '*) read -r program case_name <<<"${line:2}" ;;
    '@ '*) file=${line:2} ;;
    '- '* | -) old+=${line:2}$'\n' ;;
    '+ '*) new+=${line:2}$'\n' ;;
    esac
done 3<"$here/mutations.txt"
try_mistake

echo "$((tried - missed)) of $tried mistakes caught"
((tried > 0 && missed == 0))
