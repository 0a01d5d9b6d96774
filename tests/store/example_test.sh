#!/bin/bash
# The README's durable sale has two tickets, however often it runs: example_test.sh PROGRAM
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
answers=$("$1" && "$1" && ! "$1")
diff <(printf '%s \n' sold sold HF_SOLD_OUT) - <<<"$answers"
[[ $(ls) == sales.db ]]
