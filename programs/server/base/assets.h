/* Files that embed.cmake compiles into the program. Each is followed by a zero byte. */
#ifndef SERVER_ASSETS_H
#define SERVER_ASSETS_H

#include <stddef.h>

struct asset {
    const char *name; /* its path below the folder page/ or storage/ */
    const unsigned char *bytes;
    size_t size;
};

extern const struct asset public_assets[]; /* ends with a NULL name */
extern const struct asset schema_assets[];

#endif
