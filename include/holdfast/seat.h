/* The states of a seat, in a table or a sale. */
#ifndef HOLDFAST_SEAT_H
#define HOLDFAST_SEAT_H

typedef enum hf_seat_state {
    HF_SEAT_FREE,
    HF_SEAT_HELD,
    HF_SEAT_SOLD,
    HF_SEAT_BLOCKED,
} hf_seat_state;

#endif
