/* An event's access codes, the buyers who have entered them, and the count of wrong guesses. Any
 * thread may call these. Codes are given as access_code_read leaves them. */
#ifndef SERVER_ACCESS_CODES_H
#define SERVER_ACCESS_CODES_H

#include "model/buyers/buyers.h"

enum {
    MAX_CODE_BUYERS = 1000000,
    GUESSES_PER_BROWSER = 5, /* wrong ones, in one window of time */
};

struct access_code {
    uint32_t tariff, max_buyers;
    uint32_t buyers; /* who have entered it */
};

/* Drops spaces and puts ASCII letters in capitals. False, with `error` set, if `value` is no code.
 */
bool access_code_read(const json_t *value, struct name *code, hf_error *error);

struct access_codes *access_codes_create(const struct options *options);
void access_codes_destroy(struct access_codes *table); /* NULL is ignored */

/* A code that is there already keeps its buyers. */
void access_codes_put(struct access_codes *table, const char *code, uint32_t tariff,
                      uint32_t max_buyers);
void access_codes_remove(struct access_codes *table, const char *code);
bool access_codes_find(struct access_codes *table, const char *code, struct access_code *found);
bool access_codes_exist(struct access_codes *table);

/* [{"code", "tariff", "max_buyers", "buyers"}] */
json_t *access_codes_list(struct access_codes *table);

/* Notes that the buyer has entered the code, whatever its max_buyers. */
void access_codes_admit(struct access_codes *table, const char *code, uint64_t buyer);
bool access_codes_has_entered(struct access_codes *table, const char *code, uint64_t buyer);
bool access_codes_open_tariff(struct access_codes *table, uint64_t buyer, uint32_t tariff);

/* Tries a browser's guess. HF_OK; HF_NOT_FOUND, which counts against it; or HF_BUSY, right or
 * wrong, if it or all browsers together have made too many wrong ones, with the time left in
 * `wait_ms`. */
hf_status access_codes_guess(struct access_codes *table, const char *code, uint64_t guest,
                             uint64_t *wait_ms);

#endif
