/* Replies that several commands give. */
#ifndef HOLDFAST_VALKEY_REPLY_H
#define HOLDFAST_VALKEY_REPLY_H

#include "commands/arguments.h"

/* As a string, since many clients read integers into doubles. */
void reply_u64(const invocation *self, uint64_t value);
void reply_lines(const invocation *self, const hf_line *lines, uint32_t count);
void reply_state(const invocation *self, hf_hold_state state);
void reply_ok(const invocation *self);

/* For maps: `reply_name` writes an entry's name, and the other two a name and its value. */
void reply_name(const invocation *self, const char *name);
void reply_field(const invocation *self, const char *name, uint64_t value);
void reply_text_field(const invocation *self, const char *name, const char *value);

/* Fails the call with a status from the engine. `why` may be NULL. It reads HF_FULL as no room for
 * lines, so a command that makes a new hold must first check for MAXHOLDS. */
void refuse(invocation *self, hf_status status, const hf_refusal *why);

#endif
