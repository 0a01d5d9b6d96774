#!/bin/bash
# Runs every linter, and fails if any does: lint.sh BUILD_DIR
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/.."

sources() {
    find adapters bench engine examples include programs scripts tests -type f "$@" | sort
}

check_format() {
    sources \( -name '*.[ch]' -o -name '*.cpp' \) | xargs clang-format --dry-run --Werror
}

check_includes() {
    scripts/includes.sh
}

check_shell() {
    sources -name '*.sh' | xargs shellcheck --external-sources dev .ci/run
}

check_javascript() {
    npm run --silent lint
}

check_c() {
    # clang-tidy reads a file once for each target that compiles it; the first is enough.
    mkdir -p "$build/tidy"
    node -e '
        const all = JSON.parse(require("fs").readFileSync(0)).reverse();
        console.log(JSON.stringify([...new Map(all.map((c) => [c.file, c])).values()]));
    ' <"$build/compile_commands.json" >"$build/tidy/compile_commands.json"
    # The analyzer's own default, 225,000 states a function, would take longer than the rest of CI.
    local states=10000
    [[ ! -v HOLDFAST_THOROUGH ]] || states=225000
    sources -name '*.c' |
        xargs -n 1 -P "$(nproc)" clang-tidy --quiet -p "$build/tidy" --extra-arg=-I"$PWD/include" \
            --extra-arg=-fno-caret-diagnostics --extra-arg=-Xclang --extra-arg=-analyzer-config \
            --extra-arg=-Xclang --extra-arg=max-nodes="$states"
}

failed=()
for check in check_format check_includes check_shell check_javascript check_c; do
    "$check" || failed+=("$check")
done
if ((${#failed[@]})); then
    echo "lint: failed: ${failed[*]}" >&2
    exit 1
fi
echo "lint: clean"
