#include "inbox/condition.h"

#include "base/file.h"
#include "base/live_settings.h"
#include "base/secret.h"
#include "calendar/account.h"
#include "channels/channel.h"
#include "channels/reply_period.h"
#include "mail/mailbox.h"
#include "mcp/servers.h"
#include "search/search.h"
#include "store/health.h"
#include "store/leaps.h"
#include "store/overview.h"
#include "store/turns.h"
#include "turn/model_choice.h"

#define STALE_MS (5 * MINUTE_MS)
#define WRONG_CLOCK_MS (5 * MINUTE_MS)
#define TRY_DOCTOR "`cronclaw doctor` tries it again, and says what to mend."

static void part_free(void *data)
{
    Part *part = data;
    g_free(part->name);
    g_free(part->problem);
    g_free(part);
}

static Part *add(GPtrArray *parts, const char *kind, const char *name, const Health *health,
                 const char *advice)
{
    Part *part = g_new(Part, 1);
    bool has_worked = health->polled_at && !health->failed_at;
    *part = (Part){.kind = kind,
                   .name = g_strdup(name),
                   .state = health->problem ? PART_FAILING
                            : has_worked    ? PART_WORKING
                                            : PART_UNTRIED,
                   .problem = g_strdup(health->problem),
                   .advice = health->problem ? advice : NULL,
                   .worked_at = health->polled_at,
                   .failed_at = health->problem ? health->failed_at : 0};
    g_ptr_array_add(parts, part);
    return part;
}

static bool add_fallback(GPtrArray *parts, Db *db, const Settings *settings)
{
    g_autofree char *cause = model_fallback_cause(db, settings);
    if (!cause)
        return false;
    g_autofree char *redacted = secret_redact(cause);
    g_autofree char *problem =
        g_strconcat("FALLBACK_MODEL answers in its place, because ", redacted, NULL);
    add(parts, "model", "The model", &(Health){.problem = problem}, "It is tried again by itself.");
    return true;
}

static void add_model(GPtrArray *parts, Db *db, const Settings *settings)
{
    g_autoptr(Health) health = health_of_model(db);
    if (!health->problem && add_fallback(parts, db, settings))
        return;
    g_autoptr(GPtrArray) turns = turns_open(db, 0);
    bool is_awaited = false;
    for (guint i = 0; i < turns->len; i++)
        is_awaited |= ((Turn *)turns->pdata[i])->problem != NULL;
    Part *part = add(parts, "model", "The model", health,
                     is_awaited ? "Messages wait, and are tried again. `cronclaw doctor --live` "
                                  "tests the model."
                                : "The next message tries it again, as does "
                                  "`cronclaw doctor --live`.");
    part->is_urgent = part->problem && is_awaited;
}

static void add_settings(GPtrArray *parts, const Settings *settings)
{
    g_autoptr(GError) mistake = NULL;
    settings_latest(settings, &mistake);
    g_autofree char *problem = mistake ? secret_redact(mistake->message) : NULL;
    if (problem)
        add(parts, "settings", "The settings", &(Health){.problem = problem},
            "Correct `.env`. Until then, its last good version is used.");
}

static void add_clock(GPtrArray *parts, Db *db, const Settings *settings)
{
    for (const ChannelOps *const *ops = channels; *ops; ops++) {
        int64_t lead_ms = channel_is_set_up(*ops, settings) ? leaps_lead(db, (*ops)->name) : 0;
        int64_t gap_ms = ABS(lead_ms);
        if (gap_ms < WRONG_CLOCK_MS)
            continue;
        int64_t unit_ms = gap_ms > 36 * HOUR_MS     ? DAY_MS
                          : gap_ms > 90 * MINUTE_MS ? HOUR_MS
                                                    : MINUTE_MS;
        const char *units = unit_ms == DAY_MS ? "days" : unit_ms == HOUR_MS ? "hours" : "minutes";
        g_autofree char *problem = g_strdup_printf(
            "this machine's is %" G_GINT64_FORMAT " %s %s %s's", (gap_ms + unit_ms / 2) / unit_ms,
            units, lead_ms > 0 ? "behind" : "ahead of", (*ops)->title);
        add(parts, "clock", "The clock", &(Health){.problem = problem},
            "Set it right, as with `sudo timedatectl set-ntp true`.");
        return;
    }
}

static void add_disk(GPtrArray *parts, const Settings *settings)
{
    if (file_free_bytes(settings->state) < NEARLY_FULL_BYTES)
        add(parts, "disk", "The disk", &(Health){.problem = "it is nearly full"},
            "Make room. Once it is full, nothing is answered.");
}

static void add_channel(GPtrArray *parts, Db *db, const ChannelOps *ops)
{
    g_autoptr(Health) health = health_get(db, ops->name);
    Part *part = add(parts, "channel", ops->name, health, TRY_DOCTOR);
    part->stale_at = health->polled_at + STALE_MS;
    if (health->problem && health->needs_person && !health->polled_at)
        part->state = PART_UNLINKED;
    else if (!health->problem && part->stale_at <= clock_now()) {
        part->state = PART_STALE;
        part->problem = g_strdup("nothing polls it, so no message is read");
        part->advice = "Is cron or serve running? `cronclaw cron install` sets up cron.";
    }
    part->is_urgent = part->state != PART_WORKING;
}

static void add_sends(GPtrArray *parts, Db *db, const Settings *settings, const cJSON *rows,
                      bool are_given_up)
{
    JSON_EACH (row, rows) {
        g_autoptr(Chat) chat = chat_get(db, json_int(row, "chat_id"));
        if (!chat)
            continue;
        g_autofree char *name = g_strconcat(are_given_up ? "Not delivered to " : "Not yet sent to ",
                                            chat_label(chat), NULL);
        Health health = {.problem = (char *)json_text(row, "problem"),
                         .failed_at = json_int(row, "created_at")};
        Part *part = add(parts, "send", name, &health,
                         are_given_up ? "It is not tried again." : "It is kept, and tried again.");
        /* A guest who blocks the agent, or has been silent for a day, is no fault of ours. */
        part->is_urgent = are_given_up ? chat_is_owners(chat, settings) && !json_int(row, "is_past")
                                       : reply_period_is_open(db, chat);
    }
}

char *condition_of_job(Db *db, const Reminder *job, int64_t *failed_at)
{
    g_autoptr(Health) look = health_of_watch(db, job->id);
    g_autoptr(Turn) last = turn_get(db, job->job_turn);
    bool is_blind = job->watch_url && look->problem;
    bool has_failed = last && last->state == TURN_FAILED;
    if (failed_at)
        *failed_at = is_blind ? look->failed_at : has_failed ? last->created_at : 0;
    return g_strdup(is_blind ? look->problem : has_failed ? last->problem : NULL);
}

static void add_jobs(GPtrArray *parts, Db *db)
{
    g_autoptr(GPtrArray) pending = reminders_pending(db, 0);
    ARRAY_EACH (const Reminder, job, pending) {
        Health health = {0};
        g_autofree char *problem = health.problem =
            job->job_turn ? condition_of_job(db, job, &health.failed_at) : NULL;
        if (!problem)
            continue;
        g_autofree char *name =
            g_strdup_printf("%s #%" G_GINT64_FORMAT, job->watch_url ? "Watch" : "Job", job->id);
        Part *part = add(parts, "job", name, &health,
                         "It runs again at its next time, unless you change or cancel it.");
        part->is_urgent = job->watch_url != NULL;
    }
}

static void add_connections(GPtrArray *parts, Db *db, const Settings *settings)
{
    g_autoptr(Health) imap = health_get(db, HEALTH_IMAP), smtp = health_get(db, HEALTH_SMTP);
    g_autoptr(Health) calendar = health_get(db, HEALTH_CALENDAR),
                      search = health_get(db, HEALTH_SEARCH);
    bool fails_to_send = settings->smtp_url && smtp->problem && !imap->problem;
    if (mail_is_set_up(settings))
        add(parts, "mail", "Mail", fails_to_send ? smtp : imap, TRY_DOCTOR);
    if (calendar_is_set_up(settings))
        add(parts, "calendar", "Calendar", calendar, TRY_DOCTOR);
    if (search_service(settings))
        add(parts, "search", "Web search", search, TRY_DOCTOR);
    g_autoptr(cJSON) servers = mcp_health(settings, db);
    JSON_EACH (server, servers) {
        g_autofree char *name = g_strconcat("MCP: ", json_text(server, "name"), NULL);
        Health health = {.problem = (char *)json_text(server, "problem")};
        *(health.problem ? &health.failed_at : &health.polled_at) = json_int(server, "checked_at");
        add(parts, "mcp", name, &health, "Correct `.mcp.json`, then run `cronclaw doctor`.");
    }
}

GPtrArray *condition_list(Db *db, const Settings *settings)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(part_free);
    add_settings(parts, settings);
    add_clock(parts, db, settings);
    add_disk(parts, settings);
    add_model(parts, db, settings);
    for (const ChannelOps *const *ops = channels; *ops; ops++)
        if (channel_is_set_up(*ops, settings) && !(*ops)->is_local)
            add_channel(parts, db, *ops);
    g_autoptr(cJSON) failing = overview_failing_sends(db);
    g_autoptr(cJSON) refused = overview_refused(db, clock_now() - UNDELIVERED_SHOWN_MS);
    add_sends(parts, db, settings, failing, false);
    add_sends(parts, db, settings, refused, true);
    add_jobs(parts, db);
    add_connections(parts, db, settings);
    return parts;
}

cJSON *condition_json(Db *db, const Settings *settings)
{
    static const char *const states[] = {"untried", "working", "unlinked", "stale", "failing"};
    g_autoptr(GPtrArray) parts = condition_list(db, settings);
    cJSON *rows = cJSON_CreateArray();
    ARRAY_EACH (const Part, part, parts) {
        cJSON *row = json_append_object(rows);
        json_add_text(row, "kind", part->kind);
        json_add_text(row, "name", part->name);
        json_add_text(row, "state", states[part->state]);
        json_add_text(row, "problem", part->problem);
        json_add_text(row, "advice", part->advice);
        json_add_int(row, "worked_at", part->worked_at);
        json_add_int(row, "failed_at", part->failed_at);
        json_add_int(row, "stale_at", part->stale_at);
        cJSON_AddBoolToObject(row, "is_urgent", part->is_urgent);
    }
    return rows;
}

bool condition_is_sound(Db *db, const Settings *settings)
{
    g_autoptr(GPtrArray) parts = condition_list(db, settings);
    for (guint i = 0; i < parts->len; i++)
        if (((Part *)parts->pdata[i])->is_urgent)
            return false;
    return true;
}
