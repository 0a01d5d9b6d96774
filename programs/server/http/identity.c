/* A cookie is a buyer code followed by its HMAC, in hex. */
#include "http/identity.h"

#include "fields.h"

#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define COOKIE_NAME "holdfast="

struct cookie {
    unsigned char code[sizeof(uint64_t)], signature[crypto_auth_BYTES];
};

static bool is_token(const struct server *server, const char *authorization)
{
    static const char scheme[] = "Bearer ";
    if (strncasecmp(authorization, scheme, sizeof scheme - 1) != 0)
        return false;
    const char *given = authorization + sizeof scheme - 1, *token = server->options.token;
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

bool identify(struct call *call)
{
    const char *authorization = call_header(call, "Authorization");
    call->back_end = authorization && is_token(call->server, authorization);
    if (call->back_end)
        return true;
    const size_t name = sizeof COOKIE_NAME - 1;
    for (const char *at = call_header(call, "Cookie"); at && *at && !call->guest;) {
        at += strspn(at, "; ");
        size_t length = strcspn(at, ";");
        if (strncmp(at, COOKIE_NAME, name) == 0)
            call->guest = verified_guest(call->server, at + name, length - name);
        at += length;
    }
    return call->guest != 0;
}

void identity_issue(struct call *call)
{
    struct cookie cookie;
    call->guest = buyer_new_guest();
    memcpy(cookie.code, &call->guest, sizeof cookie.code);
    crypto_auth(cookie.signature, cookie.code, sizeof cookie.code, call->server->cookie_key);

    char hex[2 * sizeof cookie + 1], header[256];
    sodium_bin2hex(hex, sizeof hex, (const unsigned char *)&cookie, sizeof cookie);
    /* SameSite keeps other sites from changing a visitor's cart. */
    snprintf(header, sizeof header,
             COOKIE_NAME "%s; Path=/; Max-Age=2592000; HttpOnly; SameSite=Lax%s", hex,
             call->server->options.secure_cookies ? "; Secure" : "");
    call_add_header(call, "Set-Cookie", header);
}

uint64_t identity_buyer(struct call *call, struct answer *refusal)
{
    const char *name = field_name(&call->error, call->body, "buyer");
    if (!name && call->back_end)
        fail(&call->error, "\"buyer\" is missing.");
    if (failed(&call->error)) {
        *refusal = problem_with_body(call);
        return 0;
    }
    uint64_t buyer = name ? buyer_code(call->server, name) : call->guest;
    if (!call->back_end && buyer != call->guest) {
        *refusal = problem(403, "not_yours", "A browser can act only for itself.");
        return 0;
    }
    return buyer;
}
