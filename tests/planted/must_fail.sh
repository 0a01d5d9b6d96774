#!/bin/bash
# Passes if the program both fails and prints the report: must_fail.sh REPORT PROGRAM
if output=$("$2" 2>&1); then
    printf '%s\n' "$output" "$2 exited 0: the sanitizer's options would hide a real fault."
    exit 1
fi
grep -F "$1" <<<"$output" || ! echo "$output"
