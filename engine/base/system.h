/* Everything that the core asks of the operating system. No other file of the engine includes a
 * header that is not standard C, apart from the catalog's liburcu.
 *
 * There are two forms. The Linux form is the default on Linux. The plain POSIX form is built on
 * every other system, or on Linux when HOLDFAST_POSIX is defined. Each comment says where the two
 * differ. A function that returns `int` returns 0 or an errno value. */
#ifndef HOLDFAST_BASE_SYSTEM_H
#define HOLDFAST_BASE_SYSTEM_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#if defined(__linux__) && !defined(HOLDFAST_POSIX)
#define SYSTEM_IS_LINUX 1
#else
#define SYSTEM_IS_LINUX 0
#endif

_Static_assert(sizeof(void *) == 8, "Holdfast needs a 64-bit target");

/* ---- time ----
 *
 * The readings are inline, so that each costs one call into libc and nothing more. */

static inline uint64_t system_clock_ms(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint32_t)now.tv_nsec / 1000000;
}

static inline uint64_t system_precise_ms(void)
{
    return system_clock_ms(CLOCK_MONOTONIC);
}

/* The monotonic clock as of the kernel's last tick, which is cheaper to read. POSIX has no such
 * clock, so that form reads the precise one. */
static inline uint64_t system_coarse_ms(void)
{
#if SYSTEM_IS_LINUX
    return system_clock_ms(CLOCK_MONOTONIC_COARSE);
#else
    return system_precise_ms();
#endif
}

/* Finds how far this process's time namespace sets its monotonic clock ahead of the machine's.
 * False if that cannot be known, as in the POSIX form. */
bool hfi_system_clock_offset(int64_t *offset_ns);

#define SYSTEM_BOOT_ID_SIZE 36

/* Text that is different after each boot. POSIX has none, so that form gives zeros. */
int hfi_system_boot_id(char id[SYSTEM_BOOT_ID_SIZE]);

/* ---- randomness ---- */

/* Fills `words` with random bits from the kernel, without blocking. Early in boot or in a sandbox
 * the kernel may have none to give. The result is then false, and `words` holds values that can be
 * guessed but still differ between processes and from moment to moment. */
bool hfi_system_random(uint64_t words[2]);

/* ---- memory ---- */

/* A large zeroed block, or NULL. On Linux it starts on a page, and its pages take no memory until
 * they are written. The POSIX form uses calloc. */
void *hfi_system_allocate(size_t size);
void hfi_system_release(void *memory, size_t size);

#define SYSTEM_HUGE_PAGE ((size_t)2 << 20)

/* Asks for huge pages under an aligned range. It is only advice, and the POSIX form gives none. */
void hfi_system_use_huge_pages(void *memory, size_t size);

/* ---- files that processes share ---- */

typedef struct file_facts {
    bool is_regular; /* a file or shared memory, as opposed to a device, pipe or folder */
    uint64_t size;
} file_facts;

int hfi_system_examine_file(int fd, file_facts *facts);

/* Grows the file to `size`, and allocates all its space now. */
int hfi_system_reserve_file(int fd, size_t size);

/* Maps the first `size` bytes, shared with every other process that maps them. */
int hfi_system_map_file(int fd, size_t size, bool writable, void **mapping);
void hfi_system_unmap_file(void *mapping, size_t size);

/* ---- threads and processes ---- */

/* Declares a thread-local variable that is read without allocating. In a library loaded by dlopen,
 * glibc's default model calls malloc at each thread's first use, so there it is initial-exec, which
 * is one load. musl's default never allocates on use, and its dlopen refuses initial-exec. */
#ifdef __GLIBC__
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#else
#define THREAD_LOCAL _Thread_local
#endif

/* A function that runs when a thread exits, on each thread that has armed it. */
typedef struct thread_exit_hook {
    pthread_key_t key;
} thread_exit_hook;

/* Call it once, from a constructor. False if the system has no hook left that a thread could arm
 * without allocating. */
bool hfi_thread_exit_hook_create(thread_exit_hook *hook, void (*run)(void *argument));

/* Has the calling thread run the hook with `argument`, which is not NULL, when it exits. It does
 * not allocate or lock. False if that failed. */
bool hfi_thread_exit_hook_arm(const thread_exit_hook *hook, void *argument);

/* Has the child of every later fork call `run` before fork returns. False if that failed. */
bool hfi_system_on_fork_in_child(void (*run)(void));

/* For setting up only: no lock-free call takes one. */
typedef struct system_mutex {
    pthread_mutex_t posix;
} system_mutex;

bool hfi_mutex_init(system_mutex *mutex);
void hfi_mutex_destroy(system_mutex *mutex);
void hfi_mutex_lock(system_mutex *mutex);
void hfi_mutex_unlock(system_mutex *mutex);

#endif
