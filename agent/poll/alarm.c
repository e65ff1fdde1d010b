#include "poll/alarm.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "channels/channel.h"
#include "inbox/condition.h"
#include "store/notices.h"
#include "store/variables.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SAME_TROUBLE_MS HOUR_MS
#define MUTE "I cannot answer or send reminders, because "
#define VARIABLE_TOLD "disk.told"

void alarm_watch_disk(Db *db, const Settings *settings)
{
    bool was_told = variable_int(db, VARIABLE_TOLD);
    /* Room that hovers about the limit is no news. */
    bool is_low = file_free_bytes(settings->state) < NEARLY_FULL_BYTES * (was_told ? 4 : 1);
    if (is_low == was_told)
        return;
    g_autoptr(Transaction) transaction = db_begin(db);
    variable_set_int(db, VARIABLE_TOLD, is_low);
    if (is_low)
        notice_add(db, "My machine's disk is nearly full. Make room there, or I will fall silent.",
                   NULL);
    db_commit(transaction, NULL);
}

/* The file's time is that of the last failure, since an empty file fits on a full disk. If even
 * that cannot be kept, silence is better than a message every minute. */
static bool note_failure_is_new(const char *path)
{
    struct stat before, after;
    bool has_failed = stat(path, &before) == 0;
    g_auto(Fd) mark = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    return mark >= 0 && futimens(mark, NULL) == 0 && fstat(mark, &after) == 0 &&
           (!has_failed || (after.st_mtime - before.st_mtime) * SECOND_MS > SAME_TROUBLE_MS);
}

static bool tell_owners(const ChannelOps *ops, const Settings *settings, const char *text)
{
    GStrv people = NULL, groups = NULL;
    if (!ops->tell || !ops->lists(settings, &people, &groups))
        return false;
    g_auto(GStrv) parts = ops->format(text, false);
    bool is_told = false;
    for (char **key = people; *key; key++) {
        if (!settings_lists(settings->owners, *key) || settings_lists(settings->listen_only, *key))
            continue;
        g_autoptr(GError) problem = NULL;
        is_told |= ops->tell(settings, *key, parts[0], &problem) != SEND_RETRY;
        if (problem)
            log_warn("cannot tell %s: %s", *key, problem->message);
    }
    return is_told;
}

void alarm_raise(const Settings *settings, const GError *failure)
{
    const char *text = NULL;
    if (error_is(failure, ERROR_DAMAGED))
        text = MUTE "my database is damaged. Run `cronclaw doctor` on my machine to mend it.";
    else if (error_is(failure, ERROR_DISK_FULL))
        text = MUTE "my machine's disk is full. Make room there, and I go on by myself.";
    g_autofree char *path = text && settings ? settings_state_path(settings, "alarm") : NULL;
    if (!path || !note_failure_is_new(path))
        return;
    bool is_told = false;
    for (const ChannelOps *const *ops = channels; *ops; ops++)
        is_told |= tell_owners(*ops, settings, text);
    if (!is_told)
        unlink(path); /* The next run tries again. */
}
