#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reads the first `size` bytes of a file, or as many as it has. -1, with errno set, on failure. */
static ssize_t read_start_of(const char *path, void *bytes, size_t size)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return -1;
    const ssize_t length = read(fd, bytes, size);
    const int code = errno;
    (void)close(fd);
    errno = code;
    return length;
}

#if SYSTEM_IS_LINUX /* ---- the Linux form ---- */

#include <sys/random.h>

static bool are_one_file(const char *path, const char *other_path)
{
    struct stat file, other;
    return stat(path, &file) == 0 && stat(other_path, &other) == 0 && file.st_dev == other.st_dev &&
           file.st_ino == other.st_ino;
}

bool hfi_system_clock_offset(int64_t *offset_ns)
{
    /* The kernel lists the offsets of the namespace that this process's children will get. That is
     * also the process's own, unless it has called unshare. */
    if (!are_one_file("/proc/self/ns/time", "/proc/self/ns/time_for_children"))
        return false;
    /* The first line is the monotonic clock's: a name, seconds, nanoseconds. */
    char text[128] = {0};
    if (read_start_of("/proc/self/timens_offsets", text, sizeof text - 1) <= 0)
        return false;
    char *rest = text + strcspn(text, " ");
    const int64_t seconds = strtoll(rest, &rest, 10);
    *offset_ns = seconds * 1000000000 + strtoll(rest, NULL, 10);
    return true;
}

int hfi_system_boot_id(char id[SYSTEM_BOOT_ID_SIZE])
{
    const ssize_t size = read_start_of("/proc/sys/kernel/random/boot_id", id, SYSTEM_BOOT_ID_SIZE);
    if (size < 0)
        return errno;
    return size == SYSTEM_BOOT_ID_SIZE ? 0 : EIO;
}

static ssize_t read_random(void *bytes, size_t size)
{
    return getrandom(bytes, size, GRND_NONBLOCK);
}

static char *map_pages(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    /* Where huge pages are the default, one write would make 2 MiB resident. */
    (void)madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

/* Blocks up to LARGEST_SLICE are cut from a region that is mapped ahead, so that making many small
 * sales takes few system calls. Each is still unmapped on its own. */
#define REGION_BYTES ((size_t)32 << 20)
#define LARGEST_SLICE ((size_t)1 << 20)

/* The unused rest of a region. It describes itself in its first bytes. */
typedef struct region_rest {
    size_t size;
} region_rest;

/* A thread takes the rest out while it cuts, so no lock is needed, also across a fork. */
static _Atomic(region_rest *) spare_region;

static void unmap_rest(region_rest *rest)
{
    if (rest)
        (void)munmap(rest, rest->size);
}

void *hfi_system_allocate(size_t size)
{
    if (size > LARGEST_SLICE)
        return map_pages(size);
    size += -size % (size_t)sysconf(_SC_PAGESIZE);
    region_rest *rest = atomic_exchange(&spare_region, NULL);
    if (!rest || rest->size < size) {
        unmap_rest(rest);
        rest = (region_rest *)map_pages(REGION_BYTES);
        if (!rest)
            return map_pages(size);
        rest->size = REGION_BYTES;
    }
    /* Cut from the far end, so that the slice has never been written. */
    char *slice = (char *)rest + (rest->size -= size);
    if (rest->size)
        unmap_rest(atomic_exchange(&spare_region, rest));
    return slice;
}

void hfi_system_release(void *memory, size_t size)
{
    (void)munmap(memory, size);
}

void hfi_system_use_huge_pages(void *memory, size_t size)
{
    (void)madvise(memory, size, MADV_HUGEPAGE);
}

#else /* ---- the plain POSIX form ---- */

bool hfi_system_clock_offset(int64_t *offset_ns)
{
    (void)offset_ns;
    return false;
}

int hfi_system_boot_id(char id[SYSTEM_BOOT_ID_SIZE])
{
    memset(id, 0, SYSTEM_BOOT_ID_SIZE);
    return 0;
}

static ssize_t read_random(void *bytes, size_t size)
{
    return read_start_of("/dev/urandom", bytes, size);
}

void *hfi_system_allocate(size_t size)
{
    return calloc(1, size);
}

void hfi_system_release(void *memory, size_t size)
{
    (void)size;
    free(memory);
}

void hfi_system_use_huge_pages(void *memory, size_t size)
{
    (void)memory, (void)size;
}

#endif /* ---- both forms ---- */

bool hfi_system_random(uint64_t words[2])
{
    const size_t size = 2 * sizeof *words;
    if (read_random(words, size) == (ssize_t)size)
        return true;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    words[0] = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    words[1] = (uint64_t)getpid() << 40 ^ (uintptr_t)&now;
    return false;
}

int hfi_system_examine_file(int fd, file_facts *facts)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return errno;
    *facts = (file_facts){.is_regular = S_ISREG(file.st_mode), .size = (uint64_t)file.st_size};
    return 0;
}

int hfi_system_reserve_file(int fd, size_t size)
{
    int code;
    do
        code = posix_fallocate(fd, 0, (off_t)size);
    while (code == EINTR);
    return code;
}

int hfi_system_map_file(int fd, size_t size, bool writable, void **mapping)
{
    *mapping = mmap(NULL, size, writable ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, fd, 0);
    return *mapping == MAP_FAILED ? errno : 0;
}

void hfi_system_unmap_file(void *mapping, size_t size)
{
    (void)munmap(mapping, size);
}

bool hfi_thread_exit_hook_create(thread_exit_hook *hook, void (*run)(void *argument))
{
    if (pthread_key_create(&hook->key, run) != 0)
        return false;
#ifdef __GLIBC__
    /* glibc allocates when a thread first sets a key past the process's 32nd. */
    if (hook->key >= 32) {
        (void)pthread_key_delete(hook->key);
        return false;
    }
#endif
    return true;
}

bool hfi_thread_exit_hook_arm(const thread_exit_hook *hook, void *argument)
{
    return pthread_setspecific(hook->key, argument) == 0;
}

bool hfi_system_on_fork_in_child(void (*run)(void))
{
    return pthread_atfork(NULL, NULL, run) == 0;
}

bool hfi_mutex_init(system_mutex *mutex)
{
    return pthread_mutex_init(&mutex->posix, NULL) == 0;
}

void hfi_mutex_destroy(system_mutex *mutex)
{
    (void)pthread_mutex_destroy(&mutex->posix);
}

void hfi_mutex_lock(system_mutex *mutex)
{
    (void)pthread_mutex_lock(&mutex->posix);
}

void hfi_mutex_unlock(system_mutex *mutex)
{
    (void)pthread_mutex_unlock(&mutex->posix);
}
