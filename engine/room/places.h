/* The visitors' places. A chained hash table finds a visitor's place, and a free list holds the
 * places that can be used again. A place is named by its index, and 0 means none. */
#ifndef HOLDFAST_ROOM_PLACES_H
#define HOLDFAST_ROOM_PLACES_H

#include "room/state.h"

cell *hfi_place_bucket(const hf_room *room, uint64_t visitor);
uint64_t hfi_place_visitor(const place *p);

/* 0 if the visitor has no place, or if the attempt is no longer valid. */
uint32_t hfi_place_find(room_call *c, const cell *bucket, uint64_t visitor);

/* Gives the visitor a free place, of which there must be one, and marks it waiting. The caller then
 * puts it in the queue. */
uint32_t hfi_place_take(room_call *c, cell *bucket, uint64_t visitor);

/* Takes a waiter out of the queue and admits it. */
void hfi_place_admit(room_call *c, uint32_t index);

/* Frees the place of a visitor who left or lapsed at `at_ms`. */
void hfi_place_free(room_call *c, uint32_t index, uint64_t at_ms);

#endif
