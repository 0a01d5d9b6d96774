#include "sale/script.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t number_in(const char *word)
{
    return (uint32_t)strtoul(word + strcspn(word, "0123456789"), NULL, 10);
}

static bool read_line(const char *word, operation *c)
{
    const uint32_t n = number_in(word);
    const hf_line lines[] = {
        {HF_LINE_SEAT, n, 1, 0, 0},
        {HF_LINE_POOL, FIRST_POOL, n, 0, 0},
        {HF_LINE_POOL, SECOND_POOL, n, 0, 0},
        {HF_LINE_POOL_IN_CATEGORY, 1, n, 0, 0},
        {HF_LINE_BEST, HF_ANY_AREA, n, 0, 0},
        {HF_LINE_BEST, SEATED_AREA, n, 0, HF_MAY_SPLIT},
        {HF_LINE_BEST, HF_ANY_AREA, n, 0, HF_PACK},
        {HF_LINE_POOL_IN_CATEGORY, 1, n, 0, HF_PACK},
    };
    static const char letters[] = "spqcbmkf";
    const char *letter = strchr(letters, word[0]);
    const char *tariff = strchr(word, '/');
    if (!letter || !isdigit(word[1]) || c->line_count == CALL_LINES)
        return false;
    if (c->verb == BLOCK || c->verb == UNBLOCK || c->verb == ASSIGN || c->verb == HOLDER) {
        c->target = n;
        return true;
    }
    c->lines[c->line_count] = lines[letter - letters];
    c->lines[c->line_count++].tariff = tariff ? number_in(tariff) : 0;
    if (c->move_count)
        c->moves[c->move_count - 1].line_count++;
    return true;
}

static bool read_scope(const char *word, operation *c)
{
    static const struct {
        const char *name;
        hf_scope scope;
        uint32_t id;
    } scopes[] = {
        {"sale", HF_SCOPE_SALE, 0},
        {"pool", HF_SCOPE_AREA, FIRST_POOL},
        {"seats", HF_SCOPE_AREA, SEATED_AREA},
        {"quota0", HF_SCOPE_QUOTA, 0},
        {"quota1", HF_SCOPE_QUOTA, 1},
        {"ch0", HF_SCOPE_CHANNEL, 0},
        {"ch1", HF_SCOPE_CHANNEL, 1},
        {"ch2", HF_SCOPE_CHANNEL, 2},
    };
    for (size_t i = 0; i < sizeof scopes / sizeof *scopes; i++)
        if (!strcmp(word, scopes[i].name)) {
            c->scope = scopes[i].scope;
            c->target = scopes[i].id;
            return true;
        }
    return false;
}

static bool is_name(char letter)
{
    return letter >= 'A' && letter < 'A' + SCRIPT_NAMES;
}

static bool start_move(const char *word, operation *c, script_names *names)
{
    if (c->move_count == CALL_MOVES || !is_name(word[2]))
        return false;
    names->moves[c->move_count].from = (unsigned)(word[0] - 'A');
    names->moves[c->move_count].to = (unsigned)(word[2] - 'A');
    names->moves[c->move_count].merges = word[1] == '+';
    c->moves[c->move_count++] = (call_move){
        .buyer = word[1] == '>', .revision = HF_ANY_REVISION, .first_line = c->line_count};
    return true;
}

static bool read_argument(const char *word, operation *c, script_names *names)
{
    call_move *move = c->move_count ? &c->moves[c->move_count - 1] : NULL;
    if (is_name(word[0]) && word[1])
        return start_move(word, c, names);
    if (is_name(word[0]))
        names->hold = (unsigned)(word[0] - 'A');
    else if (!strncmp(word, "on=", 3))
        names->thread = word[3];
    else if (isdigit(word[0]))
        c->number = number_in(word);
    else if (word[0] == '-')
        c->number = -number_in(word);
    else if (!strncmp(word, "ttl=", 4))
        c->ttl_ms = number_in(word);
    else if (!strncmp(word, "buyer=", 6))
        *(move ? &move->buyer : &c->buyer) = number_in(word);
    else if (!strncmp(word, "key=", 4))
        *(move ? &move->key : &c->key) = number_in(word);
    else if (!strncmp(word, "rev=", 4))
        *(move ? &move->revision : &c->revision) = number_in(word);
    else
        return read_scope(word, c) || read_line(word, c);
    return true;
}

static bool read_verb(const char *word, operation *c)
{
    for (c->verb = HOLD; c->verb < VERBS; c->verb++)
        if (!strcmp(word, verb_names[c->verb]))
            return true;
    return false;
}

bool script_read(const char **text, operation *c, script_names *names)
{
    char word[32];
    int length, words = 0;
    *c = (operation){.buyer = 1, .ttl_ms = 100, .revision = HF_ANY_REVISION, .room = CALL_LINES};
    *names = (script_names){.hold = NO_NAME};
    if (!*text)
        return false;
    *text += strspn(*text, "; ");
    for (; sscanf(*text, " %31[^; ]%n", word, &length) == 1; *text += length)
        if (!(words++ ? read_argument(word, c, names) : read_verb(word, c))) {
            (void)fprintf(stderr, "cannot read \"%s\" in a script\n", word);
            abort();
        }
    return words;
}
