/* The commands, as docs/cluster.md describes them. Each gives exactly one reply. */
#ifndef HOLDFAST_VALKEY_COMMANDS_H
#define HOLDFAST_VALKEY_COMMANDS_H

#include "commands/arguments.h"

void command_create(invocation *self);
void command_apply(invocation *self);

void command_hold(invocation *self);
void command_buy(invocation *self);
void command_amend(invocation *self);
void command_exchange(invocation *self);
void command_confirm(invocation *self);
void command_renew(invocation *self);
void command_release(invocation *self);
void command_cancel(invocation *self);
void command_consume(invocation *self);
void command_move(invocation *self);
void command_bundle(invocation *self);

void command_join(invocation *self);
void command_place(invocation *self);
void command_offer(invocation *self);

void command_limit(invocation *self);
void command_add(invocation *self);
void command_assign(invocation *self);
void command_merge(invocation *self);
void command_block(invocation *self);
void command_unblock(invocation *self);
void command_audit(invocation *self);

void command_inspect(invocation *self);
void command_holds(invocation *self);
void command_holder(invocation *self);
void command_channels(invocation *self);
void command_count(invocation *self);
void command_seats(invocation *self);
void command_info(invocation *self);
void command_find(invocation *self);
void command_describe(invocation *self);

#endif
