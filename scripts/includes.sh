#!/bin/bash
# Checks the direction of the C includes, by the rules in includes.awk: includes.sh [ROOT]
set -euo pipefail
rules=$(dirname "$(realpath "$0")")/includes.awk
cd "${1:-$(dirname "$0")/..}"
mapfile -t sources < <(
    for folder in adapters bench engine examples include programs tests; do
        [[ ! -d $folder ]] || find "$folder" -type f \( -name '*.[ch]' -o -name '*.cpp' \)
    done | LC_ALL=C sort
)
awk -f "$rules" "${sources[@]}" </dev/null >&2
