#include "lockfree/queue.h"

static void advance_tail(linked_queue *queue, uint64_t tail, uint32_t item)
{
    (void)CAS(&queue->tail, &tail, link_after(tail, item), SEQ_CST, RELAXED);
}

void hfi_queue_push(linked_queue *queue, uint32_t item)
{
    const uint64_t old_link = LOAD(queue_next(queue, item), RELAXED);
    STORE(queue_next(queue, item), link_after(old_link, 0), RELEASE);
    for (;;) {
        const uint64_t tail = LOAD(&queue->tail, SEQ_CST);
        _Atomic uint64_t *last = queue_next(queue, link_item(tail));
        uint64_t next = LOAD(last, SEQ_CST);
        if (LOAD(&queue->tail, SEQ_CST) != tail)
            continue;
        if (link_item(next)) {
            advance_tail(queue, tail, link_item(next));
        } else if (CAS(last, &next, link_after(next, item), SEQ_CST, RELAXED)) {
            advance_tail(queue, tail, item);
            return;
        }
    }
}

queue_front hfi_queue_front(linked_queue *queue)
{
    for (;;) {
        const uint64_t head = LOAD(&queue->head, SEQ_CST);
        const uint64_t tail = LOAD(&queue->tail, SEQ_CST);
        const queue_front front = {head,
                                   link_item(LOAD(queue_next(queue, link_item(head)), SEQ_CST))};
        if (!queue_front_is_current(queue, front))
            continue;
        if (!front.item || link_item(head) != link_item(tail))
            return front;
        advance_tail(queue, tail, front.item);
    }
}

uint32_t hfi_queue_pop(linked_queue *queue, queue_front front)
{
    const uint32_t dummy = link_item(front.head);
    const uint64_t moved = link_after(front.head, front.item);
    return CAS(&queue->head, &front.head, moved, SEQ_CST, RELAXED) ? dummy : 0;
}
