/* A first-in, first-out queue (Michael and Scott's), linked through a field of its items.
 *
 * An item is complete before one CAS links it in, and any thread moves a tail that lags, so nobody
 * waits for a thread that stopped in a push. The head is a dummy: the item that was popped last. A
 * reader copies the first item and then claims it by moving the head, so a copy is good only if the
 * pop that follows it succeeds. */
#ifndef HOLDFAST_LOCKFREE_QUEUE_H
#define HOLDFAST_LOCKFREE_QUEUE_H

#include "lockfree/link.h"

typedef struct linked_queue {
    _Atomic uint64_t head, tail; /* links; at first both name one dummy item */
    item_field next;             /* an _Atomic uint64_t, for a link */
} linked_queue;

typedef struct queue_front {
    uint64_t head;
    uint32_t item; /* the first after the dummy; 0 if the queue was empty */
} queue_front;

static inline _Atomic uint64_t *queue_next(const linked_queue *queue, uint32_t item)
{
    return field_of(queue->next, item);
}

void hfi_queue_push(linked_queue *queue, uint32_t item);

queue_front hfi_queue_front(linked_queue *queue);

static inline bool queue_front_is_current(const linked_queue *queue, queue_front front)
{
    return LOAD(&queue->head, SEQ_CST) == front.head;
}

/* Returns the old dummy, for the caller to free, or 0 if another reader was first. */
uint32_t hfi_queue_pop(linked_queue *queue, queue_front front);

#endif
