#include "keyspace/keys.h"

#include <stdio.h>

vk_type *sale_type;

sale_object *key_find_sale(vk_context *context, vk_string *name, int mode, bool *exists)
{
    vk_key *key = server.OpenKey(context, name, mode);
    sale_object *self =
        server.ModuleTypeGetType(key) == sale_type ? server.ModuleTypeGetValue(key) : NULL;
    if (exists)
        *exists = self || server.KeyType(key) != VK_KEY_EMPTY;
    server.CloseKey(key);
    return self;
}

void key_store_sale(vk_context *context, vk_string *name, sale_object *self)
{
    vk_key *key = server.OpenKey(context, name, VK_OPEN_WRITE);
    server.ModuleTypeSetValue(key, sale_type, self);
    server.CloseKey(key);
}

void key_log_stopped(const vk_string *name, const sale_object *self)
{
    char shown[128];
    snprintf(shown, sizeof shown, "%s", name ? server.StringPtrLen(name, NULL) : "");
    keep_on_one_line(shown);
    server.Log(NULL, "warning",
               "Holdfast has stopped serving the sale '%s', as it cannot apply an effect: %s",
               shown, self->stop_cause.message);
}
