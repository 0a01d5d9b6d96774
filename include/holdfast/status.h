/* What a call answers. */
#ifndef HOLDFAST_STATUS_H
#define HOLDFAST_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hf_status {
    HF_OK = 0,
    HF_TAKEN,        /* a named seat is held, sold or blocked */
    HF_SOLD_OUT,     /* too few units in a pool, a quota or the sale */
    HF_NO_RUN,       /* no such run of seats, though single ones may be left */
    HF_OVER_LIMIT,   /* the buyer would have more than buyer_limit units */
    HF_GONE,         /* no such hold any more: it lapsed or was given back */
    HF_ALREADY_SOLD, /* renew, release or amend of something sold */
    HF_NOT_SOLD,     /* cancel or exchange of something only held */
    HF_CHANGED,      /* the hold is no longer at the revision given */
    HF_KEY_CONFLICT, /* this buyer used this key for another request */
    HF_BUSY,         /* lost max_attempts races; nothing changed, call again */
    HF_FULL,         /* max_holds records are in use, or a waiting room has no place left */
    HF_NO_ROOM,      /* the caller's array is too short; line_count says what it needs */
    HF_NOT_FOUND,    /* nothing has that name, or a walk is at its end */
    HF_INVALID,      /* a bad argument */
    HF_CLOCK_RANGE,  /* the deadline is more than 2^38 ms (8.7 years) after creation */
    HF_CORRUPT,      /* an audit found a mismatch */
    HF_NO_MEMORY,
    HF_RESTRICTED, /* the line's tariff may not take that seat, or others wait for it */
    HF_BEHIND,     /* the feed is full; nothing changed, call again once it has been read */
    HF_IO,         /* the store cannot read or write; `error` says why */
} hf_status;

/* The enumerator as written above, such as "HF_TAKEN"; "HF_UNKNOWN" for any other value. */
const char *hf_status_name(hf_status status);

/* Receives the cause of a failure, as a terminated string. Every `error` pointer may be NULL. */
typedef struct hf_error {
    char message[256];
} hf_error;

#ifdef __cplusplus
}
#endif
#endif
