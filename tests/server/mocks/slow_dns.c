/* Preloaded into the server in place of the resolver. Every name resolves to 127.0.0.1, and no real
 * look-up is made. A look-up of anything but that address creates the file named by
 * DNS_WAITS_WHILE, and waits until the test deletes it. */
#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef int resolver(const char *, const char *, const struct addrinfo *, struct addrinfo **);

int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai)
{
    const char *flag = getenv("DNS_WAITS_WHILE");
    if (flag && strcmp(name, "127.0.0.1") != 0) {
        close(open(flag, O_WRONLY | O_CREAT, 0600));
        while (access(flag, F_OK) == 0)
            usleep(10000);
    }
    const struct addrinfo numeric = {.ai_flags = AI_NUMERICHOST,
                                     .ai_family = AF_INET,
                                     .ai_socktype = req ? req->ai_socktype : 0};
    return ((resolver *)dlsym(RTLD_NEXT, "getaddrinfo"))("127.0.0.1", service, &numeric, pai);
}
