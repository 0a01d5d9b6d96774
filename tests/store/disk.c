#include "store/disk.h"

#include "support/check.h"
#include "support/random.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SECTOR = 512,
    PAGE = 4096,
    MOST_BYTES = 16 << 20,
    MOST_NAMES = 16,
};

typedef struct file {
    uint8_t cached[MOST_BYTES], synced[MOST_BYTES];
    bool dirty[MOST_BYTES / PAGE];
    size_t cached_size, synced_size;
    struct file *older;
} file;

typedef struct name {
    char text[NAME_MAX + 1];
    file *cached, *synced;
} name;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic disk_fault fault;
static atomic_bool stalled;
static void (*before_each_call)(void);
static char tracked[PATH_MAX];
static name names[MOST_NAMES];
static file *newest;

void disk_set_fault(disk_fault next)
{
    fault = next;
}

bool disk_is_stalled(void)
{
    return stalled;
}

void disk_before_each_call(void (*hook)(void))
{
    pthread_mutex_lock(&mutex);
    before_each_call = hook;
    pthread_mutex_unlock(&mutex);
}

void disk_track(const char *folder)
{
    for (file *older; newest; newest = older) {
        older = newest->older;
        free(newest);
    }
    memset(names, 0, sizeof names);
    tracked[0] = '\0';
    CHECK(!folder || realpath(folder, tracked));
}

/* NULL if the path is not in the tracked folder. */
static name *name_at(const char *path)
{
    const size_t length = strlen(tracked);
    if (!length || strncmp(path, tracked, length) != 0 || path[length] != '/')
        return NULL;
    name *n = names;
    while (n->text[0] && strcmp(n->text, path + length + 1) != 0)
        CHECK(++n < names + MOST_NAMES);
    (void)snprintf(n->text, sizeof n->text, "%s", path + length + 1);
    return n;
}

static void path_of(int descriptor, char path[PATH_MAX])
{
    char link[32];
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    const ssize_t length = tracked[0] ? readlink(link, path, PATH_MAX - 1) : 0;
    path[length > 0 ? length : 0] = '\0';
}

static file *file_of(int descriptor)
{
    char path[PATH_MAX];
    path_of(descriptor, path);
    name *n = name_at(path);
    if (n && !n->cached) {
        CHECK((n->cached = calloc(1, sizeof(file))));
        n->cached->older = newest;
        newest = n->cached;
    }
    return n ? n->cached : NULL;
}

static void mark_dirty(file *f, size_t from, size_t to)
{
    CHECK(to <= MOST_BYTES);
    for (size_t page = from / PAGE; page * PAGE < to; page++)
        f->dirty[page] = true;
}

static void enter(void)
{
    pthread_mutex_lock(&mutex);
    if (before_each_call)
        before_each_call();
}

static long leave(long result, int failure)
{
    const int cause = failure ? failure : errno;
    pthread_mutex_unlock(&mutex);
    errno = cause;
    return result;
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    enter();
    struct stat info;
    const size_t end = (size_t)offset + n;
    if (fault == DISK_FAILS_WRITES)
        return leave(-1, EIO);
    if (fault == DISK_IS_FULL && fstat(fd, &info) == 0 && end > (size_t)info.st_size)
        return leave(-1, ENOSPC);
    file *f = file_of(fd);
    if (f) {
        mark_dirty(f, (size_t)offset, end);
        memcpy(f->cached + offset, buf, n);
        f->cached_size = end > f->cached_size ? end : f->cached_size;
    }
    return leave(syscall(SYS_pwrite64, fd, buf, n, offset), 0);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off_t offset)
{
    return pwrite(fd, buf, n, offset);
}

int ftruncate(int fd, off_t length)
{
    enter();
    file *f = file_of(fd);
    if (f && (size_t)length < f->cached_size) {
        mark_dirty(f, (size_t)length, f->cached_size);
        memset(f->cached + length, 0, f->cached_size - (size_t)length);
    }
    if (f)
        f->cached_size = (size_t)length;
    return (int)leave(syscall(SYS_ftruncate, fd, length), 0);
}

int ftruncate64(int fd, off_t length)
{
    return ftruncate(fd, length);
}

int fsync(int fd)
{
    while (fault == DISK_STALLS) {
        stalled = true;
        usleep(100);
    }
    stalled = false;
    enter();
    const bool works = fault != DISK_FAILS_SYNCS;
    char path[PATH_MAX];
    path_of(fd, path);
    if (works && strcmp(path, tracked) == 0)
        for (name *n = names; n < names + MOST_NAMES; n++)
            n->synced = n->cached;
    file *f = file_of(fd);
    for (size_t page = 0; f && page < MOST_BYTES / PAGE; page++) {
        if (f->dirty[page] && works)
            memcpy(f->synced + page * PAGE, f->cached + page * PAGE, PAGE);
        f->dirty[page] = false;
    }
    if (f && works)
        f->synced_size = f->cached_size;
    return (int)leave(works ? 0 : -1, works ? 0 : EIO);
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}

int rename(const char *old, const char *new)
{
    enter();
    name *from = name_at(old), *to = name_at(new);
    if (from && to) {
        to->cached = from->cached;
        from->cached = NULL;
    }
    return (int)leave(renameat(AT_FDCWD, old, AT_FDCWD, new), 0);
}

int unlink(const char *name)
{
    enter();
    struct name *n = name_at(name);
    if (n)
        n->cached = NULL;
    return (int)leave(unlinkat(AT_FDCWD, name, 0), 0);
}

void disk_cut_power(const char *into, uint64_t *random)
{
    CHECK(mkdir(into, 0700) == 0);
    for (const name *n = names; n < names + MOST_NAMES; n++) {
        const file *f = random_below(random, 2) ? n->cached : n->synced;
        if (!f)
            continue;
        char path[PATH_MAX];
        CHECK(snprintf(path, sizeof path, "%s/%s", into, n->text) < PATH_MAX);
        FILE *out = fopen(path, "wb");
        CHECK(out);
        /* Out of 8: often none of the sectors or all, otherwise some. */
        const uint32_t odds = (const uint32_t[]){0, 0, 4, 7, 8}[random_below(random, 5)];
        const size_t size = random_below(random, 2) ? f->cached_size : f->synced_size;
        for (size_t at = 0; at < size; at += SECTOR) {
            const bool written = f->dirty[at / PAGE] && random_below(random, 8) < odds;
            const size_t count = size - at < SECTOR ? size - at : SECTOR;
            CHECK(fwrite((written ? f->cached : f->synced) + at, 1, count, out) == count);
        }
        CHECK(fclose(out) == 0);
    }
}
