#!/bin/bash
# Plants each kind of wrong include in a small tree, and expects scripts/includes.sh to name it.
set -euo pipefail
# shellcheck source=tests/support/program.sh
source "$(dirname "$0")/../support/program.sh"
check=$(dirname "$0")/../../scripts/includes.sh
tree=$scratch/tree

# add FILE [INCLUDE]...
add() {
    local name
    mkdir -p "$(dirname "$tree/$1")"
    touch "$tree/$1"
    for name in "${@:2}"; do
        [[ $name == \<* ]] || name=\"$name\"
        echo "#include $name" >>"$tree/$1"
    done
}

start_from_a_clean_tree() {
    rm -rf "$tree"
    add include/holdfast/sale.h '<stdint.h>' '<sys/types.h>'
    add engine/base/clock.h
    add engine/base/clock.c base/clock.h
    add engine/room/room.h base/clock.h
    add engine/table/table.h
    add engine/sale/state/words.h base/clock.h '<holdfast/sale.h>'
    add engine/sale/stock/seats.h sale/state/words.h
    add engine/sale/stock/keys.h seats.h
    add engine/sale/calls/hold.h sale/stock/keys.h
    add programs/common/cli.h
    add programs/server/main.c api/routes.h common/cli.h generated.h
    add programs/server/api/routes.h http/request.h
    add programs/server/http/request.h
    add programs/server/http/loop.h
    add adapters/valkey/module.c common/cli.h '<holdfast/sale.h>'
    add examples/notices/sender.h
    add tests/sale/audit.c sale/state/words.h sender.h
}

# caught MESSAGE FILE INCLUDE [FILE INCLUDE]...
caught() {
    local message=$1
    start_from_a_clean_tree
    for ((i = 2; i < $#; i += 2)); do
        add "${@:i:2}"
    done
    expect_status 1 "$check" "$tree"
    grep -qF -- "$message" "$scratch/err" || fail "${*:2} did not yield \"$message\""
}

start_from_a_clean_tree
expect_status 0 "$check" "$tree"

caught 'a cycle of includes, from engine/sale/stock/' engine/sale/stock/seats.c keys.h
caught '    engine/sale/stock/seats.c:1: includes engine/sale/stock/keys.h' \
    engine/sale/stock/seats.c ./keys.h
caught 'from programs/server/api/ back' programs/server/http/loop.c api/routes.h
caught 'programs/server/api/routes.h:2: includes programs/server/util.h' \
    programs/server/util.h '<stdio.h>' programs/server/api/routes.h util.h
caught 'from bench/a/ back' bench/a/x/1.h b/y/2.h bench/b/y/2.h '<stdio.h>' \
    bench/b/z/3.h a/w/4.h bench/a/w/4.h '<stdio.h>'
caught 'against the order base <' engine/table/table.h sale/state/words.h
caught 'against the order base <' engine/table/table.h room/room.h
caught 'against the order state <' engine/sale/admin/audit.h '<stdio.h>' \
    engine/sale/calls/hold.h ../admin/audit.h
caught 'gives engine/feed/ no layer' engine/feed/feed.c base/clock.h
caught 'private to the engine' bench/main.c base/clock.h
caught 'private to the engine' adapters/valkey/module.c '<base/clock.h>'
caught 'against the order include <' programs/server/main.c sender.h
caught 'against the order include <' adapters/valkey/module.c ../../examples/notices/sender.h
caught 'could be several files' bench/clock.h '<stdio.h>' programs/server/main.c clock.h
