/* Answering a failure with its cause. */
#ifndef STORE_BASE_FAIL_H
#define STORE_BASE_FAIL_H

#include <holdfast/status.h>

/* Returns from the calling function unless `call` answers HF_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const hf_status tried = (call);                                                            \
        if (tried != HF_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* `error` may be NULL, and may itself be among the arguments. */
void hfi_store_explain(hf_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* "cannot `action` `path`", and what errno says. */
void hfi_store_explain_errno(hf_error *error, const char *action, const char *path);

#define FAIL(error, status, ...) (hfi_store_explain(error, __VA_ARGS__), (hf_status)(status))
#define FAIL_ERRNO(error, action, path)                                                            \
    (hfi_store_explain_errno(error, action, path), (hf_status)HF_IO)
#define FAIL_DAMAGED(error, ...) FAIL(error, HF_CORRUPT, "the store is damaged: " __VA_ARGS__)
#define FAIL_NO_MEMORY(error) FAIL(error, HF_NO_MEMORY, "the store is out of memory")

#endif
