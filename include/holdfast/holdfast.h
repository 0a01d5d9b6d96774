/* Holdfast's core library. The seat-map readers (formats.h) and the store (store.h) are separate
 * libraries. In these headers, the "host" is the program that embeds Holdfast. */
#ifndef HOLDFAST_HOLDFAST_H
#define HOLDFAST_HOLDFAST_H

#include <holdfast/allocator.h>
#include <holdfast/catalog.h>
#include <holdfast/clock.h>
#include <holdfast/group.h>
#include <holdfast/image.h>
#include <holdfast/room.h>
#include <holdfast/sale.h>
#include <holdfast/seat.h>
#include <holdfast/status.h>
#include <holdfast/table.h>
#include <holdfast/venue.h>

#endif
