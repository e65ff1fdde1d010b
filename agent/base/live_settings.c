#include "base/live_settings.h"

#include "base/file.h"
#include "base/text.h"

#include <string.h>

#define LAST_GOOD ".env.last-good"

const Settings *settings_latest(const Settings *known, GError **error)
{
    static GMutex lock;
    static GSList *versions;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    const Settings *good = versions ? versions->data : known;
    g_autofree char *path = settings_home_path(known, ".env");
    g_autofree char *text = file_read_text(path, "", error);
    /* An editor empties or removes the file for a moment as it saves. */
    bool has_changed = text_is_set(text) && !text_is(text, good->text);
    Settings *changed = has_changed ? settings_parse(known->home, text, error) : NULL;
    if (changed)
        versions = g_slist_prepend(versions, changed);
    return changed ? changed : good;
}

bool settings_keep_as_good(const Settings *settings)
{
    g_autofree char *path = settings_home_path(settings, LAST_GOOD);
    g_autofree char *kept = file_read_text(path, "", NULL);
    return !text_is(kept, settings->text) &&
           file_write(path, settings->text, strlen(settings->text), NULL);
}

Settings *settings_load_or_last_good(const char *home, GError **mistake, GError **error)
{
    g_autoptr(Settings) settings = settings_load(home, mistake);
    if (settings && *settings->text)
        return g_steal_pointer(&settings);
    g_autofree char *path = g_build_filename(home, LAST_GOOD, NULL);
    g_autofree char *text = file_read_text(path, NULL, NULL);
    if (settings && text_is_set(text)) {
        fail_as(error, ERROR_USAGE,
                "%s/.env is missing or empty; copy " LAST_GOOD " to it, or run `cronclaw init`",
                home);
        return NULL;
    }
    if (!settings && !(text && (settings = settings_parse(home, text, NULL))))
        g_propagate_error(error, g_steal_pointer(mistake));
    return g_steal_pointer(&settings);
}
