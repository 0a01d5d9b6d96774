/* The commands, as docs/cluster.md describes them. Each gives exactly one reply. */
#ifndef HOLDFAST_VALKEY_COMMANDS_H
#define HOLDFAST_VALKEY_COMMANDS_H

#include "arguments.h"

void command_create(call *self);
void command_apply(call *self);

void command_hold(call *self);
void command_buy(call *self);
void command_amend(call *self);
void command_exchange(call *self);
void command_confirm(call *self);
void command_renew(call *self);
void command_release(call *self);
void command_cancel(call *self);

void command_limit(call *self);
void command_block(call *self);
void command_unblock(call *self);
void command_audit(call *self);

void command_inspect(call *self);
void command_holds(call *self);
void command_count(call *self);
void command_seats(call *self);
void command_info(call *self);
void command_find(call *self);
void command_describe(call *self);

#endif
