/* Reads unsigned decimal integers from text that cannot be trusted.
 *
 * Only the digits 0 to 9 are accepted: no sign, no spaces, no other base and no empty text. Every
 * function returns false, and leaves *value alone, for anything else and for a number outside
 * least..most, however many digits it has.
 */
#ifndef COMMON_INTEGER_H
#define COMMON_INTEGER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Reads exactly `size` bytes, which need not end in a NUL. Leading zeros are allowed. */
static inline bool integer_parse_bytes(const char *digits, size_t size, uint64_t least,
                                       uint64_t most, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++) {
        const unsigned digit = (unsigned)(unsigned char)digits[i] - '0';
        if (digit > 9 || __builtin_mul_overflow(sum, 10U, &sum) ||
            __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    if (size == 0 || sum < least || sum > most)
        return false;
    *value = sum;
    return true;
}

/* Reads a whole C string. Leading zeros are allowed. */
static inline bool integer_parse(const char *digits, uint64_t least, uint64_t most, uint64_t *value)
{
    return integer_parse_bytes(digits, strlen(digits), least, most, value);
}

/* Also refuses leading zeros. Use it for identifiers, where "007" must not be a second name for 7.
 */
static inline bool integer_parse_canonical(const char *digits, uint64_t least, uint64_t most,
                                           uint64_t *value)
{
    return !(digits[0] == '0' && digits[1]) && integer_parse(digits, least, most, value);
}

#endif
