#!/bin/bash
# Compares the README and the manual with the tree. Usage: check.sh CASE
# shellcheck disable=SC2016 # the backquotes are Markdown
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")/../.."
pages=(README.md docs/*.md)
status=0

fail() {
    echo "FAILED: $*" >&2
    status=1
}

prose() {
    sed '/^ *```/,/^ *```/d' "$1"
}

# The anchors that GitHub gives a page's headings.
anchors() {
    prose "$1" | sed -nE 's/^#+ +//p' | tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-'
}

links_in() {
    prose "$1" | sed 's/`[^`]*`//g' | grep -oE '\]\([^) ]+' | cut -c3-
}

first_program() {
    diff <(sed -n '/^```c$/,/^```$/{/^```$/q; /^```/!p}' README.md) examples/first/first.c ||
        fail "the README's program is not examples/first/first.c"
    diff <(sed -n '/^## A sale that survives/,/^```$/{/^```c$/,/^```$/{/^```/!p}}' README.md) \
        examples/durable/durable.c || fail "the README's durable sale is not examples/durable/durable.c"
}

links() {
    local page link file
    for page in "${pages[@]}"; do
        while read -r link; do
            [[ $link != *://* ]] || continue
            file=$(dirname "$page")/${link%%#*}
            [[ $link != \#* ]] || file=$page
            if [[ ! -e $file ]]; then
                fail "$page links to $link, which is missing"
            elif [[ $link == *\#* ]] && ! grep -qxF -- "${link#*#}" <(anchors "$file"); then
                fail "$page links to $link, which has no such heading"
            fi
        done < <(links_in "$page")
    done
    for page in docs/*.md; do
        grep -qxF "$page" <(links_in README.md) || fail "the README does not link to $page"
    done
}

# Each row of the table of calls has a prefix, and then the names that follow it.
calls_in_reference() {
    awk -F'|' '$3 ~ /^ `hf_([a-z]+_)?` $/ {
        split($3, prefix, "`")
        count = split($4, names, "`")
        for (i = 2; i < count; i += 2) print prefix[2] names[i]
    }' docs/reference.md | sort
}

calls_in_headers() {
    sed -nE '/^typedef/d; s/^[a-z][^(]*[ *](hf_[a-z0-9_]+)\(.*/\1/p' include/holdfast/*.h | sort
}

reference() {
    local name
    diff <(calls_in_reference) <(calls_in_headers) ||
        fail "docs/reference.md (<) and the headers (>) have different calls"
    while read -r name; do
        grep -qw "$name" include/holdfast/*.h || fail "no header has $name, which the manual names"
    done < <(grep -ohE '\b(hf|HF)_[A-Za-z0-9_]*[A-Za-z0-9]\b' "${pages[@]}" | sort -u)
}

"$1"
((status == 0))
