/* Matching the seats, areas and categories of an image's venue with those of an edited one. */
#ifndef HOLDFAST_SALE_IMAGE_RENUMBER_H
#define HOLDFAST_SALE_IMAGE_RENUMBER_H

#include <holdfast/image.h>

/* In the place of a number, until hfi_renumbering_publish: one venue has that name twice. */
#define AMBIGUOUS (HF_NO_NUMBER - 1)

typedef struct renumbering {
    const hf_venue *from, *to; /* the same, unless the numbers may differ */
    hf_renumbering shown;      /* its arrays are NULL until they are matched */
} renumbering;

static inline bool is_edited(const renumbering *numbers)
{
    return numbers->from != numbers->to;
}

static inline bool is_number(uint32_t number)
{
    return number < AMBIGUOUS;
}

/* Fills in the arrays. False if memory ran out. */
bool hfi_renumbering_match(renumbering *numbers, const hf_allocator *allocator);

/* What the host is given. */
hf_renumbering hfi_renumbering_publish(renumbering *numbers);

/* The new number of a seat, or of a pooled area; or HF_NO_NUMBER or AMBIGUOUS. False if the image's
 * venue has no such thing. */
bool hfi_renumber(const renumbering *numbers, bool pool, uint32_t old, uint32_t *number);

/* Puts a line of a request in the new numbers. False if what it names has none. */
bool hfi_renumber_asked(const hf_renumbering *shown, hf_line *asked);

/* HF_NOT_FOUND, with the name of a seat or pool that has no new number. `state` is why it needs
 * one, such as "is sold". */
hf_status hfi_refuse_unmatched(const renumbering *numbers, bool pool, uint32_t old,
                               const char *state, hf_error *error);

#endif
