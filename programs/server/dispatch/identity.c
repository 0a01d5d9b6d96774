/* A cookie is a buyer code followed by its HMAC, in hex. */
#include "dispatch/identity.h"

#include "base/fields.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define COOKIE_NAME "holdfast="

struct cookie {
    unsigned char code[sizeof(uint64_t)], signature[crypto_auth_BYTES];
};

static bool is_token(const char *token, const char *authorization)
{
    static const char scheme[] = "Bearer ";
    if (!token || !authorization || strncasecmp(authorization, scheme, sizeof scheme - 1) != 0)
        return false;
    const char *given = authorization + sizeof scheme - 1;
    given += strspn(given, " ");
    size_t length = strlen(token);
    return strlen(given) == length && sodium_memcmp(given, token, length) == 0;
}

static uint64_t verified_guest(const struct server *server, const char *hex, size_t length)
{
    struct cookie cookie;
    if (length != 2 * sizeof cookie ||
        sodium_hex2bin((unsigned char *)&cookie, sizeof cookie, hex, length, NULL, NULL, NULL) ||
        crypto_auth_verify(cookie.signature, cookie.code, sizeof cookie.code, server->cookie_key))
        return 0;
    uint64_t guest;
    memcpy(&guest, cookie.code, sizeof guest);
    return guest;
}

/* The guest whom a Cookie header's value names, or 0. */
static uint64_t guest_in(const struct server *server, const char *at)
{
    const size_t name = sizeof COOKIE_NAME - 1;
    uint64_t guest = 0;
    while (*at && !guest) {
        at += strspn(at, "; ");
        size_t length = strcspn(at, ";");
        if (strncmp(at, COOKIE_NAME, name) == 0)
            guest = verified_guest(server, at + name, length - name);
        at += length;
    }
    return guest;
}

bool identify(struct request *request)
{
    const char *authorization = http_header(request->http, "Authorization", 0), *cookies;
    const struct options *options = &request->server->options;
    request->read_only = is_token(options->read_token, authorization);
    request->back_end = request->read_only || is_token(options->token, authorization);
    if (request->back_end)
        return true;
    /* A proxy that speaks HTTP/2 to the browser may pass each cookie in a header of its own. */
    for (uint32_t i = 0; !request->guest && (cookies = http_header(request->http, "Cookie", i));
         i++)
        request->guest = guest_in(request->server, cookies);
    return request->guest != 0;
}

struct set_cookie identity_issue(struct request *request)
{
    struct cookie cookie;
    request->guest = buyer_new_guest();
    memcpy(cookie.code, &request->guest, sizeof cookie.code);
    crypto_auth(cookie.signature, cookie.code, sizeof cookie.code, request->server->cookie_key);

    char hex[2 * sizeof cookie + 1];
    sodium_bin2hex(hex, sizeof hex, (const unsigned char *)&cookie, sizeof cookie);
    /* SameSite keeps other sites from changing a visitor's cart. The cookie is the key to
     * the visitor's tickets, so it lasts the 400 days that browsers allow. */
    struct set_cookie header;
    snprintf(header.line, sizeof header.line,
             "Set-Cookie: " COOKIE_NAME
             "%s; Path=/; Max-Age=34560000; HttpOnly; SameSite=Lax%s\r\n",
             hex, request->server->options.secure_cookies ? "; Secure" : "");
    return header;
}

uint64_t identity_buyer(struct request *request, struct answer *refusal)
{
    const char *name = field_name(&request->error, request->body, "buyer");
    if (!name && request->back_end)
        fail(&request->error, "\"buyer\" is missing.");
    if (failed(&request->error)) {
        *refusal = problem_invalid(request);
        return 0;
    }
    uint64_t buyer = name ? buyer_code(request->server, name) : request->guest;
    if (!request->back_end && buyer != request->guest) {
        *refusal = problem(403, "not_yours", "A browser can act only for itself.");
        return 0;
    }
    return buyer;
}
