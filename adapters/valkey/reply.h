/* Replies that several commands give. */
#ifndef HOLDFAST_VALKEY_REPLY_H
#define HOLDFAST_VALKEY_REPLY_H

#include "arguments.h"

/* Granted lines in the words of a request: "SEAT 4 SEAT 5 TARIFF 1 POOL 2 10". */
void put_lines(buffer *out, const hf_line *lines, uint32_t count);

/* As a string, since many clients read integers into doubles. */
void reply_u64(const call *self, uint64_t value);
void reply_lines(const call *self, const hf_line *lines, uint32_t count);
void reply_state(const call *self, hf_hold_state state);
void reply_ok(const call *self);

/* One entry of a map. */
void reply_name(const call *self, const char *name);
void reply_field(const call *self, const char *name, uint64_t value);
void reply_text_field(const call *self, const char *name, const char *value);

/* Fails the call with a status from the engine. `why` may be NULL. */
void refuse(call *self, hf_status status, const hf_refusal *why);

#endif
