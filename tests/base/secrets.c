/* Secrets never repeat, across threads and forks, though the kernel is asked only once. */
#include "base/hash.h"
#include "base/system.h"
#include "support/check.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 4,
    EACH = 100,
    CHILDREN = 2,
};

static _Atomic int requests;
static bool kernel_is_ready;
static hash_secret secrets[THREADS * EACH + CHILDREN + 1];

/* The linker sends the engine's requests for random bits here. */
bool __real_hfi_system_random(uint64_t words[2]);
bool __wrap_hfi_system_random(uint64_t words[2])
{
    requests++;
    CHECK(__real_hfi_system_random(words));
    return kernel_is_ready;
}

static void *draw_several(void *first)
{
    for (int i = 0; i < EACH; i++)
        ((hash_secret *)first)[i] = hfi_hash_secret();
    return NULL;
}

static hash_secret draw_in_child(void)
{
    int ends[2], status;
    hash_secret secret;
    CHECK(pipe(ends) == 0);
    if (fork() == 0) {
        requests = 0;
        secret = hfi_hash_secret();
        (void)hfi_hash_secret();
        _exit(requests != 1 || write(ends[1], &secret, sizeof secret) != sizeof secret);
    }
    CHECK(wait(&status) > 0 && status == 0);
    CHECK(read(ends[0], &secret, sizeof secret) == sizeof secret);
    return secret;
}

static void bits_that_could_be_guessed_are_not_kept(void)
{
    (void)hfi_hash_secret();
    (void)hfi_hash_secret();
    CHECK(requests == 2);
}

int main(void)
{
    bits_that_could_be_guessed_are_not_kept();
    kernel_is_ready = true;
    requests = 0;

    pthread_t threads[THREADS];
    size_t count = 0;
    for (int i = 0; i < THREADS; i++, count += EACH)
        CHECK(pthread_create(&threads[i], NULL, draw_several, &secrets[count]) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    /* Threads that race to be first may each ask. */
    const int first_requests = requests;
    CHECK(first_requests >= 1 && first_requests <= THREADS);

    for (int i = 0; i < CHILDREN; i++)
        secrets[count++] = draw_in_child();
    secrets[count++] = hfi_hash_secret();
    CHECK(requests == first_requests);

    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            CHECK(secrets[i].k0 != secrets[j].k0 && secrets[i].k1 != secrets[j].k1);
    return 0;
}
