/* The state of one call to a reader, and what it tells its caller: one failure, or any number of
 * notes. */
#ifndef HOLDFAST_FORMATS_REPORT_H
#define HOLDFAST_FORMATS_REPORT_H

#include "text/unicode.h"

#include <holdfast/formats.h>

typedef struct reading {
    hf_read_options options;
    hf_status status; /* of the first failure */
    hf_error error;
    /* Repeats the misreadings of release 0.1, for seat numbers that were stored against them. Any
     * change that gives a file other seats, or refuses it, must be skipped while this is set. */
    bool as_release_0_1;
} reading;

static inline padding padding_for(const reading *job)
{
    return job->as_release_0_1 ? PADDING_0_1 : PADDING_UNICODE;
}

/* hfi_record_error keeps the first failure and ignores later ones. Messages quote the file, so both
 * functions replace whatever is not printable UTF-8 with a question mark. */
__attribute__((format(printf, 2, 3))) void hfi_record_error(reading *job, const char *format, ...);
__attribute__((format(printf, 2, 3))) void hfi_note(const reading *job, const char *format, ...);

/* Records HF_INVALID with its cause, and evaluates to false. */
#define REFUSE(job, ...) (hfi_record_error(job, __VA_ARGS__), false)

static inline bool out_of_memory(reading *job)
{
    hfi_record_error(job, "out of memory");
    job->status = HF_NO_MEMORY;
    return false;
}

static inline hf_status final_status(const reading *job, hf_error *error)
{
    if (error && job->status != HF_OK)
        *error = job->error;
    return job->status;
}

#endif
