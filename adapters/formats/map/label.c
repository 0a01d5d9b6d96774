#include "map/label.h"

#include <string.h>

#define DIGITS "0123456789"

int hfi_compare_labels(const char *a, const char *b)
{
    const char *p = a, *q = b;
    while (*p || *q) {
        if (!is_digit(*p) || !is_digit(*q)) {
            if (*p != *q)
                return (unsigned char)*p - (unsigned char)*q;
            p++;
            q++;
            continue;
        }
        p += strspn(p, "0");
        q += strspn(q, "0");
        const size_t digits = strspn(p, DIGITS), other_digits = strspn(q, DIGITS);
        if (digits != other_digits)
            return digits < other_digits ? -1 : 1;
        const int order = memcmp(p, q, digits);
        if (order)
            return order;
        p += digits;
        q += digits;
    }
    return strcmp(a, b);
}

numbering hfi_numbering(const char *label)
{
    size_t end = strlen(label);
    /* Data frames export the whole number 7 as 7.0. */
    if (end > 2 && strcmp(label + strspn(label, DIGITS), ".0") == 0)
        end -= 2;
    while (end && !is_digit(label[end - 1]))
        end--;
    /* Only 18 digits are sure to fit in the number. Any before those count as part of the
     * prefix. */
    size_t start = end;
    while (start && end - start < 18 && is_digit(label[start - 1]))
        start--;
    numbering found = {.numbered = end > 0, .prefix = {label, start}};
    for (size_t i = start; i < end; i++)
        found.number = found.number * 10 + (label[i] - '0');
    return found;
}
