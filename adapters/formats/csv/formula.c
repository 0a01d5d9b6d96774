#include "csv/formula.h"

static bool starts_formula(char c)
{
    return c && strchr("=+-@\t\r", c);
}

bool hfi_needs_formula_escape(const char *label)
{
    const bool dash_or_negative = label[0] == '-' && !label[1 + strspn(label + 1, "0123456789")];
    return !dash_or_negative && starts_formula(label[strspn(label, "'")]);
}

text hfi_unescape_formula(text cell)
{
    size_t apostrophes = 0;
    while (apostrophes < cell.size && cell.at[apostrophes] == '\'')
        apostrophes++;
    const bool escaped =
        apostrophes && apostrophes < cell.size && starts_formula(cell.at[apostrophes]);
    return escaped ? text_after(cell, 1) : cell;
}
