#include "pretix/json_walk.h"

#include <string.h>

enum {
    MAX_VALUE_BYTES = 4 * 1024 * 1024
};

static void advance(json_walk *walk, size_t size)
{
    walk->line += hfi_count_line_ends((text){walk->rest.at, size});
    walk->rest = text_after(walk->rest, size);
}

static void skip_space(json_walk *walk)
{
    size_t size = 0;
    while (size < walk->rest.size &&
           (walk->rest.at[size] == ' ' || strchr("\t\r\n", walk->rest.at[size])))
        size++;
    advance(walk, size);
}

static bool take_punctuation(json_walk *walk, char character)
{
    skip_space(walk);
    if (!walk->rest.size || walk->rest.at[0] != character)
        return false;
    advance(walk, 1);
    skip_space(walk);
    return true;
}

static bool refuse_syntax(json_walk *walk, const char *expected)
{
    return REFUSE(walk->job, "line %u: invalid JSON: expected %s%s", walk->line, expected,
                  walk->rest.size ? "" : ", but the file ends");
}

json_t *hfi_take_value(json_walk *walk)
{
    const size_t window = walk->rest.size < MAX_VALUE_BYTES ? walk->rest.size : MAX_VALUE_BYTES;
    const size_t flags = JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES;
    json_error_t error;
    json_t *value = json_loadb(walk->rest.at, window, flags, &error);
    const size_t used = error.position > 0 ? (size_t)error.position : 0;
    if (used + 4 >= MAX_VALUE_BYTES) {
        json_decref(value);
        hfi_record_error(walk->job, "line %u: a value is longer than the limit of %d bytes",
                         walk->line, MAX_VALUE_BYTES);
        return NULL;
    }
    advance(walk, used < window ? used : window);
    if (!value && (!error.text[0] || json_error_code(&error) == json_error_out_of_memory))
        out_of_memory(walk->job);
    else if (!value)
        hfi_record_error(walk->job, "line %u: invalid JSON: %s", walk->line, error.text);
    return value;
}

static bool refuse_type(json_walk *walk, const char *what, const char *type)
{
    if (!walk->rest.size)
        return refuse_syntax(walk, what);
    return REFUSE(walk->job, "line %u: %s: expected %s as a JSON %s", walk->line,
                  walk->wrong_format, what, type);
}

static bool visit_member(json_walk *walk, member_visitor *visit, void *context)
{
    if (!walk->rest.size || walk->rest.at[0] != '"')
        return refuse_syntax(walk, "a key in double quotes");
    json_t *key = hfi_take_value(walk);
    const bool ok = key && (take_punctuation(walk, ':') || refuse_syntax(walk, "':'")) &&
                    visit(context, json_string_value(key));
    json_decref(key);
    return ok;
}

bool hfi_walk_object(json_walk *walk, const char *what, member_visitor *visit, void *context)
{
    if (!take_punctuation(walk, '{'))
        return refuse_type(walk, what, "object");
    if (take_punctuation(walk, '}'))
        return true;
    do {
        if (!visit_member(walk, visit, context))
            return false;
    } while (take_punctuation(walk, ','));
    return take_punctuation(walk, '}') || refuse_syntax(walk, "',' or '}'");
}

bool hfi_walk_array(json_walk *walk, const char *what, item_visitor *visit, void *context)
{
    if (!take_punctuation(walk, '['))
        return refuse_type(walk, what, "array");
    if (take_punctuation(walk, ']'))
        return true;
    uint32_t index = 0;
    do {
        if (!visit(context, index++))
            return false;
    } while (take_punctuation(walk, ','));
    return take_punctuation(walk, ']') || refuse_syntax(walk, "',' or ']'");
}

bool hfi_walk_end(json_walk *walk)
{
    skip_space(walk);
    return !walk->rest.size || refuse_syntax(walk, "nothing after the plan");
}
