/* Replies that several commands give. */
#ifndef HOLDFAST_VALKEY_REPLY_H
#define HOLDFAST_VALKEY_REPLY_H

#include "commands/arguments.h"

/* As a string, since many clients read integers into doubles. */
void reply_u64(const invocation *self, uint64_t value);
void reply_lines(const invocation *self, const hf_line *lines, uint32_t count);
void reply_ok(const invocation *self);

/* A hold whose lines are in hold_lines: as the array that HF.HOLD gives, or as HF.INSPECT's map. */
void reply_grant(const invocation *self, const hf_hold *hold);
void reply_hold(const invocation *self, const hf_hold *hold);

/* For maps: `reply_name` writes an entry's name, and the other two a name and its value. */
void reply_name(const invocation *self, const char *name);
void reply_field(const invocation *self, const char *name, uint64_t value);
void reply_text_field(const invocation *self, const char *name, const char *value);

/* These fail the call with a status from the engine. `why` may be NULL. The second is for a call
 * that was given lines, and the third for one that would also have made a hold. */
void refuse(invocation *self, hf_status status, const hf_refusal *why);
void refuse_lines(invocation *self, hf_status status, const hf_refusal *why);
void refuse_new_hold(invocation *self, hf_status status, const hf_refusal *why);

bool has_max_holds(const invocation *self);

#endif
