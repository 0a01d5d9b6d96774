/* Each command's arguments, as COMMAND DOCS gives them to clients for hints and generated bindings.
 * The server does not enforce them: each command reads its own arguments. */
#ifndef HOLDFAST_VALKEY_SYNTAX_H
#define HOLDFAST_VALKEY_SYNTAX_H

#include "host/server.h"

extern const vk_argument syntax_create[], syntax_hold[], syntax_buy[], syntax_amend[],
    syntax_exchange[], syntax_confirm[], syntax_renew[], syntax_release[], syntax_cancel[],
    syntax_limit[], syntax_block[], syntax_unblock[], syntax_inspect[], syntax_count[],
    syntax_info[], syntax_find[], syntax_describe[], syntax_holds[], syntax_seats[], syntax_audit[],
    syntax_apply[], syntax_consume[], syntax_move[], syntax_bundle[], syntax_join[], syntax_place[],
    syntax_offer[], syntax_add[], syntax_assign[], syntax_merge[], syntax_holder[],
    syntax_channels[];

#endif
