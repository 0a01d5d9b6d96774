/* The descriptors that event loops wait on. */
#include "base/fail.h"
#include "commit/state.h"

#include <fcntl.h>
#include <unistd.h>

hf_status hf_store_watch(hf_store *store, int *descriptor, hf_error *error)
{
    if (!store || !descriptor)
        return FAIL(error, HF_INVALID, "the store or the place for the descriptor is NULL");
    int ends[2];
    if (pipe2(ends, O_NONBLOCK | O_CLOEXEC) != 0)
        return FAIL_ERRNO(error, "make", "a pipe");
    store_lock(store);
    watch *added = vector_push(&store->watches, sizeof *added);
    if (added)
        *added = (watch){ends[0], ends[1]};
    store_unlock(store);
    if (!added) {
        (void)close(ends[0]);
        (void)close(ends[1]);
        return FAIL_NO_MEMORY(error);
    }
    *descriptor = ends[0];
    return HF_OK;
}

hf_status hf_store_unwatch(hf_store *store, int descriptor)
{
    if (!store)
        return HF_INVALID;
    hf_status status = HF_NOT_FOUND;
    store_lock(store);
    watch *watches = store->watches.items;
    for (size_t i = 0; i < store->watches.count && status != HF_OK; i++) {
        if (watches[i].read_end != descriptor)
            continue;
        (void)close(watches[i].read_end);
        (void)close(watches[i].write_end);
        watches[i] = watches[--store->watches.count];
        status = HF_OK;
    }
    store_unlock(store);
    return status;
}
