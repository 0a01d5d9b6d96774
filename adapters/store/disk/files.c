#include "disk/files.h"

#include "base/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    PROGRESS_BYTES = 3 * FIXED_BYTES, /* a checksum follows them */
    MOST_LINKS = 40,
};

static char *joined(const char *first, const char *second, const char *third)
{
    char *text;
    return asprintf(&text, "%s%s%s", first, second, third) < 0 ? NULL : text;
}

/* realpath, also for a file that is yet to be made, even behind a link. NULL sets errno. */
static char *resolve(const char *path, unsigned links)
{
    char *whole = realpath(path, NULL);
    if (whole || errno != ENOENT || links == MOST_LINKS)
        return whole;
    const char *slash = strrchr(path, '/');
    char *copy = strdup(path), *folder = copy ? realpath(dirname(copy), NULL) : NULL;
    char target[PATH_MAX] = {0};
    if (folder && readlink(path, target, sizeof target - 1) > 0) {
        char *next = joined(target[0] == '/' ? "" : folder, "/", target);
        whole = next ? resolve(next, links + 1) : NULL;
        free(next);
    } else if (folder) {
        whole = joined(folder, "/", slash ? slash + 1 : path);
    }
    free(folder);
    free(copy);
    return whole;
}

/* The last holder may unlink the lock file between our open and our flock, so check that the file
 * which we locked still has the name. */
static hf_status take_lock(locked_file *file, hf_error *error)
{
    for (;;) {
        file->lock = open(file->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (file->lock < 0)
            return FAIL_ERRNO(error, "open", file->lock_path);
        struct stat locked, named;
        hf_status status = HF_OK;
        if (flock(file->lock, LOCK_EX | LOCK_NB) != 0 || fstat(file->lock, &locked) != 0)
            status = errno == EWOULDBLOCK
                         ? FAIL(error, HF_TAKEN, "the store is open elsewhere: %s", file->path)
                         : FAIL_ERRNO(error, "lock", file->lock_path);
        else if (stat(file->lock_path, &named) != 0)
            status = errno == ENOENT ? HF_OK : FAIL_ERRNO(error, "lock", file->lock_path);
        else if (named.st_ino == locked.st_ino && named.st_dev == locked.st_dev)
            return HF_OK;
        (void)close(file->lock);
        if (status != HF_OK)
            return status;
    }
}

static void free_paths(locked_file *file)
{
    free(file->path);
    free(file->lock_path);
    free(file->new_path);
    *file = (locked_file){0};
}

hf_status hfi_store_file_lock(locked_file *file, const char *path, hf_error *error)
{
    *file = (locked_file){.path = resolve(path, 0)};
    if (!file->path)
        return FAIL_ERRNO(error, "open", path);
    file->lock_path = joined(file->path, "-lock", "");
    file->new_path = joined(file->path, "-new", "");
    const hf_status status =
        file->lock_path && file->new_path ? take_lock(file, error) : FAIL_NO_MEMORY(error);
    if (status != HF_OK)
        free_paths(file);
    return status;
}

void hfi_store_file_unlock(locked_file *file, bool whole)
{
    if (!file->path)
        return;
    (void)unlink(file->new_path);
    if (whole || lseek(file->lock, 0, SEEK_END) == 0)
        (void)unlink(file->lock_path);
    /* Closing alone would leave the lock with any forked child. */
    (void)flock(file->lock, LOCK_UN);
    (void)close(file->lock);
    free_paths(file);
}

bool hfi_store_file_has_log(const locked_file *file)
{
    char *log = joined(file->path, "-wal", "");
    struct stat info;
    const bool present = !log || (stat(log, &info) == 0 && info.st_size > 0);
    free(log);
    return present;
}

void hfi_store_file_note_progress(const locked_file *file, const head *committed)
{
    uint8_t bytes[PROGRESS_BYTES + FIXED_BYTES];
    uint8_t *at = put_fixed(bytes, committed->identity);
    at = put_fixed(put_fixed(at, committed->revision), committed->last_batch);
    (void)put_fixed(at, XXH3_64bits(bytes, PROGRESS_BYTES));
    /* If this fails, the progress is merely behind. */
    (void)!pwrite(file->lock, bytes, sizeof bytes, 0);
}

hf_status hfi_store_file_check_progress(const locked_file *file, const head *found, hf_error *error)
{
    uint8_t bytes[PROGRESS_BYTES + FIXED_BYTES] = {0};
    if (pread(file->lock, bytes, sizeof bytes, 0) < 0)
        return FAIL_ERRNO(error, "read", file->lock_path);
    scanner s = {.at = bytes, .end = bytes + sizeof bytes};
    const uint64_t identity = scan_fixed(&s), revision = scan_fixed(&s), batch = scan_fixed(&s);
    if (scan_fixed(&s) != XXH3_64bits(bytes, PROGRESS_BYTES) || identity != found->identity ||
        (revision <= found->revision && batch <= found->last_batch))
        return HF_OK;
    return FAIL(error, HF_CORRUPT,
                "the store lacks its last commits (it has %" PRIu64 " batches of %" PRIu64
                "): its -wal file is missing, truncated or damaged, or this is an older copy. "
                "To go on without them, remove its -lock file",
                found->last_batch, batch);
}

hf_status hfi_store_file_check_size(const locked_file *file, hf_error *error)
{
    struct stat info;
    if (stat(file->path, &info) != 0)
        return errno == ENOENT ? HF_NOT_FOUND : FAIL_ERRNO(error, "open", file->path);
    if (!S_ISREG(info.st_mode))
        return FAIL(error, HF_IO, "not a regular file: %s", file->path);
    if (info.st_size == 0)
        return FAIL(error, HF_CORRUPT, "the store's file is empty; to start anew, remove it");
    /* A power cut may leave part of a page at the end, but then the log has the whole of it. */
    if (info.st_size < PAGE_BYTES || (info.st_size % PAGE_BYTES && !hfi_store_file_has_log(file)))
        return FAIL(error, HF_CORRUPT,
                    "the file is truncated or no store: it has %" PRId64 " bytes",
                    (int64_t)info.st_size);
    return HF_OK;
}

static hf_status remove_file(const char *path, const char *suffix, hf_error *error)
{
    char *name = joined(path, suffix, "");
    if (!name)
        return FAIL_NO_MEMORY(error);
    const hf_status status =
        unlink(name) == 0 || errno == ENOENT ? HF_OK : FAIL_ERRNO(error, "remove", name);
    free(name);
    return status;
}

/* SQLite would apply the journals of an earlier file to a new one of that name. */
static hf_status remove_journals(const char *path, hf_error *error)
{
    TRY(remove_file(path, "-wal", error));
    TRY(remove_file(path, "-shm", error));
    return remove_file(path, "-journal", error);
}

hf_status hfi_store_file_start_new(const locked_file *file, hf_error *error)
{
    TRY(remove_file(file->new_path, "", error));
    TRY(remove_journals(file->new_path, error));
    const int descriptor = open(file->new_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return FAIL_ERRNO(error, "create", file->new_path);
    (void)close(descriptor);
    return HF_OK;
}

static hf_status sync_path(const char *path, hf_error *error)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_ERRNO(error, "open", path);
    const hf_status status = fsync(descriptor) == 0 ? HF_OK : FAIL_ERRNO(error, "sync", path);
    (void)close(descriptor);
    return status;
}

static hf_status sync_folder_of(const char *path, hf_error *error)
{
    char *copy = strdup(path);
    const hf_status status = copy ? sync_path(dirname(copy), error) : FAIL_NO_MEMORY(error);
    free(copy);
    return status;
}

hf_status hfi_store_file_publish_new(const locked_file *file, hf_error *error)
{
    TRY(sync_path(file->new_path, error));
    TRY(remove_journals(file->path, error));
    TRY(sync_folder_of(file->path, error));
    if (rename(file->new_path, file->path) != 0)
        return FAIL_ERRNO(error, "replace", file->path);
    return sync_folder_of(file->path, error);
}
