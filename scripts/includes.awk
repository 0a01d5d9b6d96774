# Reads every C file of the tree, prints each include that points the wrong way, and fails if any
# does. includes.sh runs it. The rules:
#
#   1. No cycle between files. x.c and x.h count as one file.
#   2. No cycle between folders, at any depth. The files directly inside a folder count as one more
#      folder beside its subfolders.
#   3. Where a folder declares layers below, each subfolder is listed, and includes only from the
#      layers before its own.
#   4. Only the engine and the tests include the engine's private headers.

BEGIN {
    # "common" is programs/common, which the adapters use too.
    layers("", "include < engine < common < adapters < programs < examples < bench < tests")
    layers("engine/", "base < lockfree < table, venue, room < sale < catalog")
    layers("engine/sale/", "state < stock < buyers < feed < lifecycle < seating < calls < group < joint < admin < image")
    layers("adapters/store/", "base < format < disk < commit < recovery < calls")
    layers("programs/server/", "base < http < model < storage < webhook < dispatch < api")
    layers("programs/server/model/", "process < buyers < events")
    layers("programs/server/storage/", "database < tables < lifecycle")
    layers("programs/server/api/", "shared < selling, viewing, operating < box_office")
    for (i = 1; i < ARGC; i++)
        exists[ARGV[i]] = 1
}

# An include in angle brackets can be ours only if it names a folder, as <holdfast/sale.h> does.
/^[ \t]*#[ \t]*include[ \t]*("|<[^>]*\/)/ {
    split($0, quoted, /["<>]/)
    where = FILENAME ":" FNR
    target = resolve(FILENAME, quoted[2], where)
    if (target != "")
        check_include(FILENAME, target, where ": includes " target)
}

END {
    for (i = 1; i <= node_count; i++)
        find_cycles(nodes[i], 1)
    exit failed
}

function complain(message) {
    print message
    failed = 1
}

function layers(parent, order,    levels, names, level, i) {
    order_of[parent] = order
    for (level = split(order, levels, / < /); level > 0; level--)
        for (i = split(levels[level], names, /, /); i > 0; i--)
            rank[parent names[i] "/"] = level
}

# "a/b/c.h" and "a/b/c/" both give "a/b/".
function parent_of(path) {
    sub(/[^\/]+\/?$/, "", path)
    return path
}

function without_dots(path) {
    path = "/" path
    while (sub(/\/\.\//, "/", path) || sub(/\/[^\/.][^\/]*\/\.\.\//, "/", path))
        continue
    return substr(path, 2)
}

# The file that `name` means in `file`: the nearest one under the folders around `file`, or else the
# only one whose path ends in `name`. "" for a header from outside the tree, or a generated one.
function resolve(file, name, where,    folder, path, found, count) {
    for (folder = file; folder != "";) {
        folder = parent_of(folder)
        path = without_dots(folder name)
        if (path in exists)
            return path
    }
    for (path in exists) {
        if (substr(path, length(path) - length(name)) == "/" name) {
            found = path
            count++
        }
    }
    if (count > 1 && file !~ /^tests\//)
        complain(where ": " name " could be several files; name its folder too")
    return count == 1 ? found : ""
}

function without_extension(path) {
    sub(/\.[a-z]+$/, "", path)
    return path
}

# The subfolder of `parent` that holds `path`, or `parent` itself if `path` is directly inside it.
function child_of(parent, path,    rest) {
    rest = substr(path, length(parent) + 1)
    return parent substr(rest, 1, index(rest, "/"))
}

function check_include(file, target, include,    parent, from, to) {
    add_edge(without_extension(file), without_extension(target), include)
    if (target ~ /^engine\// && file !~ /^(engine|tests)\//)
        complain(include ", which is private to the engine")

    sub(/^programs\/common\//, "common/", file)
    sub(/^programs\/common\//, "common/", target)
    # Go down from the root to the folder at which the two paths part.
    parent = ""
    for (;;) {
        from = child_of(parent, file)
        to = child_of(parent, target)
        if (from != to)
            break
        if (from == parent)
            return
        parent = from
    }
    add_edge(from == parent ? from "*" : from, to == parent ? to "*" : to, include)
    if (!(parent in order_of) || from == parent || to == parent)
        return
    if (!(from in rank) || !(to in rank))
        complain(include ", but scripts/includes.awk gives " (from in rank ? to : from) " no layer")
    else if (rank[to] >= rank[from])
        complain(include ", against the order " order_of[parent])
}

# Files and folders share one graph: a folder's name ends in "/" or "/*", so no edge joins the two.
# Each edge remembers the first include that made it.
function add_edge(from, to, include) {
    if (from == to || (from, to) in cause)
        return
    cause[from, to] = include
    if (!degree[from]++)
        nodes[++node_count] = from
    successor[from, degree[from]] = to
}

# Depth-first search. trail[1..depth] is the way to `node`, and depth_of[] is its inverse.
function find_cycles(node, depth,    i) {
    trail[depth] = node
    if (node in depth_of) {
        complain("a cycle of includes, from " node " back to itself:")
        for (i = depth_of[node]; i < depth; i++)
            print "    " cause[trail[i], trail[i + 1]]
    } else if (!(node in searched)) {
        searched[node] = 1
        depth_of[node] = depth
        for (i = 1; i <= degree[node]; i++)
            find_cycles(successor[node, i], depth + 1)
        delete depth_of[node]
    }
}
