#include "model/buyers/access_codes.h"

#include <pthread.h>
#include <stdlib.h>

/* The objects that are "by buyer" have the bytes of the buyer's code as keys. */
struct access_codes {
    pthread_mutex_t lock;
    json_t *codes;   /* {"code", "tariff", "max_buyers", "buyers"}, by code */
    json_t *entered; /* by buyer, an array of those objects; one that was removed is empty */
    json_t *wrong;   /* by buyer, the wrong guesses in this window */
    uint32_t all_wrong, most_wrong, window_ms;
    uint64_t window_ends_ms;
};

static json_t *of_buyer(const json_t *by_buyer, uint64_t buyer)
{
    return json_object_getn(by_buyer, (const char *)&buyer, sizeof buyer);
}

static void set_for_buyer(json_t *by_buyer, uint64_t buyer, json_t *value)
{
    json_object_setn_new_nocheck(by_buyer, (const char *)&buyer, sizeof buyer, value);
}

bool access_code_read(const json_t *value, struct name *code, hf_error *error)
{
    size_t length = 0;
    if (json_is_string(value) && json_string_length(value) <= MAX_NAME_BYTES)
        for (const char *c = json_string_value(value); *c; c++)
            if (*c != ' ')
                code->text[length++] = (char)(*c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c);
    code->text[length] = '\0';
    return length > 0 ||
           fail(error, "A code must be a string of 1 to %d bytes, not all spaces.", MAX_NAME_BYTES);
}

struct access_codes *access_codes_create(const struct options *options)
{
    struct access_codes *table = must_allocate(sizeof *table);
    *table = (struct access_codes){.codes = json_object(),
                                   .entered = json_object(),
                                   .wrong = json_object(),
                                   .most_wrong = options->guesses,
                                   .window_ms = options->guess_window_ms};
    pthread_mutex_init(&table->lock, NULL);
    return table;
}

void access_codes_destroy(struct access_codes *table)
{
    if (!table)
        return;
    json_decref(table->codes);
    json_decref(table->entered);
    json_decref(table->wrong);
    pthread_mutex_destroy(&table->lock);
    free(table);
}

void access_codes_put(struct access_codes *table, const char *code, uint32_t tariff,
                      uint32_t max_buyers)
{
    pthread_mutex_lock(&table->lock);
    if (!json_object_get(table->codes, code))
        json_object_set_new(table->codes, code, json_pack("{sssi}", "code", code, "buyers", 0));
    json_object_update_new(
        json_object_get(table->codes, code),
        json_pack("{sIsI}", "tariff", (json_int_t)tariff, "max_buyers", (json_int_t)max_buyers));
    pthread_mutex_unlock(&table->lock);
}

void access_codes_remove(struct access_codes *table, const char *code)
{
    pthread_mutex_lock(&table->lock);
    json_object_clear(json_object_get(table->codes, code));
    json_object_del(table->codes, code);
    pthread_mutex_unlock(&table->lock);
}

bool access_codes_find(struct access_codes *table, const char *code, struct access_code *found)
{
    pthread_mutex_lock(&table->lock);
    const json_t *entry = json_object_get(table->codes, code);
    *found = (struct access_code){(uint32_t)integer_at(entry, "tariff"),
                                  (uint32_t)integer_at(entry, "max_buyers"),
                                  (uint32_t)integer_at(entry, "buyers")};
    pthread_mutex_unlock(&table->lock);
    return entry != NULL;
}

bool access_codes_exist(struct access_codes *table)
{
    pthread_mutex_lock(&table->lock);
    const bool exist = json_object_size(table->codes) > 0;
    pthread_mutex_unlock(&table->lock);
    return exist;
}

json_t *access_codes_list(struct access_codes *table)
{
    json_t *list = json_array();
    pthread_mutex_lock(&table->lock);
    for (void *at = json_object_iter(table->codes); at;
         at = json_object_iter_next(table->codes, at))
        json_array_append_new(list, json_deep_copy(json_object_iter_value(at)));
    pthread_mutex_unlock(&table->lock);
    return list;
}

void access_codes_admit(struct access_codes *table, const char *code, uint64_t buyer)
{
    pthread_mutex_lock(&table->lock);
    json_t *entry = json_object_get(table->codes, code);
    if (entry) {
        if (!of_buyer(table->entered, buyer))
            set_for_buyer(table->entered, buyer, json_array());
        json_array_append(of_buyer(table->entered, buyer), entry);
        json_integer_set(json_object_get(entry, "buyers"), integer_at(entry, "buyers") + 1);
    }
    pthread_mutex_unlock(&table->lock);
}

bool access_codes_has_entered(struct access_codes *table, const char *code, uint64_t buyer)
{
    bool found = false;
    pthread_mutex_lock(&table->lock);
    const json_t *entry = json_object_get(table->codes, code);
    const json_t *entered = of_buyer(table->entered, buyer);
    for (size_t i = 0; !found && i < json_array_size(entered); i++)
        found = json_array_get(entered, i) == entry;
    pthread_mutex_unlock(&table->lock);
    return found;
}

bool access_codes_open_tariff(struct access_codes *table, uint64_t buyer, uint32_t tariff)
{
    bool open = false;
    pthread_mutex_lock(&table->lock);
    const json_t *entered = of_buyer(table->entered, buyer);
    for (size_t i = 0; !open && i < json_array_size(entered); i++) {
        const json_t *opened = json_object_get(json_array_get(entered, i), "tariff");
        open = opened && json_integer_value(opened) == tariff;
    }
    pthread_mutex_unlock(&table->lock);
    return open;
}

/* Cookies cost nothing, so only the bound on all browsers together holds a guesser back. It also
 * bounds the size of `wrong`. */
hf_status access_codes_guess(struct access_codes *table, const char *code, uint64_t guest,
                             uint64_t *wait_ms)
{
    hf_status status = HF_OK;
    pthread_mutex_lock(&table->lock);
    const uint64_t now_ms = monotonic_ms();
    if (table->all_wrong == 0 || now_ms >= table->window_ends_ms) {
        json_object_clear(table->wrong);
        table->all_wrong = 0;
        table->window_ends_ms = now_ms + table->window_ms;
    }
    *wait_ms = table->window_ends_ms - now_ms;
    const json_int_t wrong = json_integer_value(of_buyer(table->wrong, guest));
    if (wrong >= GUESSES_PER_BROWSER || table->all_wrong >= table->most_wrong) {
        status = HF_BUSY;
    } else if (!json_object_get(table->codes, code)) {
        set_for_buyer(table->wrong, guest, json_integer(wrong + 1));
        table->all_wrong++;
        status = HF_NOT_FOUND;
    }
    pthread_mutex_unlock(&table->lock);
    return status;
}
