#include "poll/reload.h"

#include "base/live_settings.h"
#include "base/text.h"
#include "channels/channel.h"
#include "store/health.h"
#include "store/notices.h"
#include "store/variables.h"
#include "turn/ending.h"

#include <sys/inotify.h>

#define VARIABLE_MISTAKE "settings.mistake"

/* The change may be the new key or token that they wait for. */
static void end_pauses(Db *db)
{
    g_autoptr(Transaction) transaction = db_begin(db);
    turns_bring_forward(db, 0, true);
    for (const ChannelOps *const *ops = channels; *ops; ops++) {
        g_autoptr(Health) health = health_get(db, (*ops)->name);
        health->retry_at = 0;
        if (health->problem && (*ops)->is_cheap_to_open)
            health_save(db, health);
    }
    db_commit(transaction, NULL);
}

static void apply(const Run *run, const LoopSpec *spec)
{
    log_set_level(settings_log_level(run->settings));
    /* The terminal's environment is not that of cron or `serve`. */
    if (spec->mode == LOOP_TERMINAL)
        return;
    channels_apply_lists(run->db, run->settings);
    if (settings_keep_as_good(run->settings))
        end_pauses(run->db);
}

void reload_start(Run *run, const LoopSpec *spec, Fd wake_listener)
{
    /* The file too, since it may be a link to somewhere else. */
    g_autofree char *path = settings_home_path(run->settings, ".env");
    inotify_add_watch(wake_listener, path, IN_CLOSE_WRITE);
    inotify_add_watch(wake_listener, run->settings->home, IN_CLOSE_WRITE | IN_MOVED_TO);
    apply(run, spec);
}

static void report_mistake(Db *db, const GError *mistake)
{
    g_autofree char *told = variable_text(db, VARIABLE_MISTAKE);
    const char *problem = mistake ? mistake->message : NULL;
    if (text_is(told, problem))
        return;
    g_autoptr(Transaction) transaction = db_begin(db);
    variable_set_text(db, VARIABLE_MISTAKE, problem);
    g_autofree char *notice =
        g_strconcat("I go on with my last good settings until you mend .env: ", problem, NULL);
    if (problem)
        notice_add(db, notice, NULL);
    db_commit(transaction, NULL);
}

/* A turn under way was given what its chat could see before. */
static void stop_former_owners(const Run *run, const Settings *changed)
{
    g_autoptr(Transaction) transaction = db_begin(run->db);
    g_autoptr(GPtrArray) turns = turns_open(run->db, 0);
    for (guint i = 0; i < turns->len; i++) {
        g_autoptr(Chat) chat = chat_get(run->db, ((Turn *)turns->pdata[i])->chat_id);
        if (chat && chat_is_owners(chat, run->settings) && !chat_is_owners(chat, changed))
            ending_stop(run->db, chat, 0, "stopped, as its sender is no longer an owner");
    }
    db_commit(transaction, NULL);
}

bool reload_tend(Run *run, const LoopSpec *spec)
{
    g_autoptr(GError) mistake = NULL, problem = NULL;
    const Settings *latest = settings_latest(run->settings, &mistake);
    if (spec->mode != LOOP_TERMINAL)
        report_mistake(run->db, mistake);
    if (latest == run->settings)
        return false;
    log_debug("the settings have changed");
    stop_former_owners(run, latest);
    run->settings = latest;
    apply(run, spec);
    if (spec->on_change && !spec->on_change(latest, spec->data, &problem))
        notice_add(run->db, problem->message, NULL);
    return true;
}
