/* A JSON object written straight out, for the answers of a rush: holds and refusals. Building and
 * dumping a jansson tree for each would be a fifth of the work of such a request. Any string that
 * needs escaping still goes through jansson. */
#ifndef SERVER_DRAFT_H
#define SERVER_DRAFT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct draft {
    size_t size;
    char bytes[24576]; /* the largest hold or problem fits */
};

void draft_begin(struct draft *draft);

/* The object's text, as a jansson string. */
json_t *draft_end(struct draft *draft);

/* `name` needs no escaping, and is NULL for an item of an array. */
void draft_number(struct draft *draft, const char *name, uint64_t value);
void draft_id(struct draft *draft, const char *name, uint64_t id); /* as a string */
void draft_flag(struct draft *draft, const char *name, bool value);
void draft_string(struct draft *draft, const char *name, const char *value);
void draft_open(struct draft *draft, const char *name, char bracket);
void draft_close(struct draft *draft, char bracket);

/* Takes a finished draft or an object, and gives an object. */
json_t *draft_to_object(json_t *value);

#endif
