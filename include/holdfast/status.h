/* What a call answers. The comment on each call names the statuses that it can give besides HF_OK,
 * with their cause wherever that is not the one below. */
#ifndef HOLDFAST_STATUS_H
#define HOLDFAST_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hf_status {
    HF_OK = 0,
    HF_TAKEN,        /* a named seat is held, sold or blocked; a name or a file is in use */
    HF_SOLD_OUT,     /* too few units in a pool, a quota or the sale */
    HF_NO_RUN,       /* no such run of seats, though single ones may be left */
    HF_OVER_LIMIT,   /* the buyer would pass the buyer_limit of the sale or of a tariff */
    HF_GONE,         /* no such hold any more: it lapsed, was given back or was passed on */
    HF_ALREADY_SOLD, /* renew, release or amend of something sold */
    HF_NOT_SOLD,     /* cancel or exchange of something only held */
    HF_CHANGED,      /* the hold is no longer at the revision given */
    HF_KEY_CONFLICT, /* this buyer used this key for another request */
    HF_BUSY,         /* other calls were in the way; nothing changed, call again */
    HF_FULL,         /* no space is left for another hold, waiting list, bundle or visitor */
    HF_NO_ROOM,      /* the caller's array is too short; the call reports the length needed */
    HF_NOT_FOUND,    /* nothing has that name, or a walk is at its end */
    HF_INVALID,      /* a bad argument */
    HF_CLOCK_RANGE,  /* the deadline is more than 2^38 ms (8.7 years) after creation */
    HF_CORRUPT,      /* an audit found a mismatch, or a file or an image is damaged */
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
