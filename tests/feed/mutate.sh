#!/bin/bash
# Runs tests/sale/mutate.sh, with the same arguments, on this folder's mistakes and tests.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
cp -r "$here"/../../{CMakeLists.txt,cmake,engine,include,programs,tests} "$tree"
cp "$here/mutations.txt" "$tree/tests/sale"
cat >>"$tree/tests/CMakeLists.txt" <<END
include_directories("$here/..")
add_subdirectory("$here" feed)
END
"$tree/tests/sale/mutate.sh" "$@"
