#include "csv/values.h"

#include "common/integer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_one_of(text cell, const char *const *words)
{
    for (; *words; words++) {
        size_t i = 0;
        while (i < cell.size && (cell.at[i] == (*words)[i] ||
                                 ((*words)[i] >= 'a' && cell.at[i] == (*words)[i] - 'a' + 'A')))
            i++;
        if (i == cell.size && !(*words)[i])
            return true;
    }
    return false;
}

bool hfi_parse_flag(text cell, bool *flag)
{
    static const char *const yes[] = {"1",    "yes", "y",    "true", "t",   "x", "ja",
                                      "wahr", "oui", "vrai", "1.0",  "1,0", NULL};
    static const char *const no[] = {"0",    "",       "no",  "n",    "false", "f",   "-",
                                     "nein", "falsch", "non", "faux", "0.0",   "0,0", NULL};
    *flag = !is_one_of(cell, no);
    return !*flag || is_one_of(cell, yes);
}

/* A number rewritten as a C string in ASCII. Every kind of space or apostrophe that may group its
 * digits has become a plain space. */
typedef struct numeral {
    char characters[64];
} numeral;

static bool to_ascii_numeral(text cell, numeral *out)
{
    static const char *const swaps[][2] = {
        {"\u2212", "-"}, {"\u00a0", " "}, {"\u202f", " "}, {"\u2019", " "}, {"'", " "}};
    if (cell.size && cell.at[0] == '\'') /* a spreadsheet's mark for text */
        cell = text_after(cell, 1);
    *out = (numeral){{0}};
    if (cell.size >= sizeof out->characters)
        return false;
    for (char *character = out->characters; cell.size; character++) {
        size_t size = 1;
        *character = cell.at[0];
        for (size_t i = 0; size == 1 && !is_digit(*character) && i < sizeof swaps / sizeof *swaps;
             i++) {
            if (cell.size >= strlen(swaps[i][0]) &&
                memcmp(cell.at, swaps[i][0], strlen(swaps[i][0])) == 0) {
                *character = swaps[i][1][0];
                size = strlen(swaps[i][0]);
            }
        }
        cell = text_after(cell, size);
    }
    return true;
}

static size_t digits_at(const char *at)
{
    return strspn(at, "0123456789");
}

/* The character that could be a thousands separator in the number at `digits`, as the comma could
 * in 1,234; otherwise 0. */
static char group_mark(const char *digits)
{
    const size_t lead = digits_at(digits);
    const char mark = digits[lead];
    if (lead >= 1 && lead <= 3 && digits[0] != '0' && mark && strchr(" .,", mark) &&
        digits_at(digits + lead + 1) == 3)
        return mark;
    return 0;
}

/* Removes each `mark` that is followed by a group of three digits, and returns the end of the
 * digits. */
static char *close_groups(char *digits, char mark)
{
    char *end = digits + digits_at(digits);
    for (; mark && *end == mark && digits_at(end + 1) == 3; end += 3)
        memmove(end, end + 1, strlen(end));
    return end;
}

bool hfi_parse_whole(text cell, uint32_t *number)
{
    numeral plain;
    if (!to_ascii_numeral(cell, &plain))
        return false;
    char *digits = plain.characters + (plain.characters[0] == '+');
    const char *end = close_groups(digits, group_mark(digits));
    const bool zero_fraction = (*end == '.' || *end == ',') && !end[1 + strspn(end + 1, "0")];
    uint64_t value = 0;
    const bool fits = integer_parse_bytes(digits, (size_t)(end - digits), 0, UINT32_MAX, &value);
    *number = (uint32_t)value;
    return fits && (!*end || zero_fraction);
}

bool hfi_parse_decimal(text cell, locale_t c_locale, decimal *number)
{
    numeral plain;
    if (!to_ascii_numeral(cell, &plain) ||
        plain.characters[strspn(plain.characters, "0123456789+-., eE")])
        return false;
    char *digits = plain.characters + (plain.characters[0] == '-' || plain.characters[0] == '+');
    const char group = group_mark(digits);
    const char *after_group = group ? digits + digits_at(digits) + 4 : "";
    const bool grouped = group == ' ' || (*after_group && strchr(".,", *after_group));
    char *mark = close_groups(digits, (char)(grouped ? group : 0));
    *number = (decimal){.could_group = group && !grouped && !*after_group};
    if (*mark == '.' || *mark == ',') {
        number->mark = *mark;
        *mark = '.';
    }
    char *end;
    number->value = strtof_l(plain.characters, &end, c_locale);
    return end > plain.characters && !*end && isfinite(number->value);
}
