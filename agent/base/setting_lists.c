#include "base/setting_lists.h"

#include "base/setting_table.h"
#include "base/text.h"

char *settings_normalize(const char *name, const char *value)
{
    const Setting *setting = setting_named(name);
    return setting->type->normalize(setting, value);
}

char *settings_list_edit(const char *name, const char *list, const char *entry, bool is_listed)
{
    g_autofree char *key = settings_normalize(name, entry);
    g_auto(GStrv) items = g_strsplit_set(list ? list : "", ",;\"", -1);
    GString *others = g_string_new(NULL);
    bool was_listed = false;
    for (char **item = items; *item; item++) {
        g_autofree char *normal = settings_normalize(name, g_strstrip(*item));
        if (key ? text_is(normal, key) : text_is(*item, entry))
            was_listed = true;
        else if (**item)
            text_append_item(others, ",", *item);
    }
    if (was_listed == is_listed)
        g_string_assign(others, list ? list : "");
    else if (is_listed)
        text_append_item(others, ",", entry);
    return g_string_free(others, false);
}
