#include "tools/shared/event_call.h"

#include "base/clock.h"
#include "base/text.h"
#include "calendar/show.h"
#include "schedule/said_at.h"

#include <string.h>

#define MAX_CLASHES 3

static GPtrArray *changes_for(const ToolContext *context, Account *account, EventWish wish,
                              GError **error)
{
    g_autofree char *seed = g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                                            context->turn->id, context->turn->created_at);
    wish.seed = seed;
    wish.zone = context->zone;
    wish.now = said_at_turn(context->db, context->turn);
    return change_prepare(account, &wish, error);
}

static char *thing_of(const EventChange *change)
{
    return g_strdup_printf("event %" G_GINT64_FORMAT, change->id);
}

static void append_block(GString *preview, const char *heading, const Event *event, GTimeZone *zone)
{
    if (!event)
        return;
    g_autofree char *text = show_event_in_full(event, zone);
    g_autofree char *block = tool_preview(text);
    g_string_append_printf(preview, "%s%s%s", preview->len ? "\n\n" : "", heading, block);
}

static bool is_answer(const EventChange *change)
{
    return change->was && change->will_be && !text_is(change->was->answer, change->will_be->answer);
}

static void describe(const GPtrArray *changes, GTimeZone *zone, Intent *intent)
{
    g_autoptr(GString) preview = g_string_new(NULL), basis = g_string_new(NULL);
    ARRAY_EACH (const EventChange, change, changes) {
        const Event *old = is_answer(change) ? NULL : change->was;
        append_block(preview, "", old, zone);
        append_block(preview, old ? "It becomes:\n\n" : "", change->will_be, zone);
        g_string_append_printf(basis, "%s %s\n", change->url,
                               change->old.tag ? change->old.tag : "");
        for (guint j = 0; j < change->told->len; j++) {
            intent_add_recipient(intent, change->told->pdata[j]);
            g_string_append_printf(basis, "%s\n", (const char *)change->told->pdata[j]);
        }
    }
    if (intent->recipients) {
        g_autofree char *all = g_strjoinv(", ", intent->recipients);
        text_append_escaped(preview, "\n\nIt goes to %s.", all);
        intent->target = g_strdup(*intent->recipients);
        rating_raise(&intent->rating, RISK_HIGH, "other people hear of it");
    }
    intent->preview = text_take(&preview);
    intent->fingerprint = text_hash(basis->str, basis->len);
}

bool event_call_inspect(const ToolContext *context, EventWish wish, Intent *intent, GError **error)
{
    g_autoptr(Account) account = account_new(context->settings, context->db, NULL);
    g_autoptr(GPtrArray) changes = changes_for(context, account, wish, error);
    if (!changes)
        return false;
    const EventChange *first = changes->pdata[0];
    describe(changes, context->zone, intent);
    intent->overwrites = first->was != NULL;
    intent->thing = first->was ? thing_of(first) : NULL;
    /* Its title may be a stranger's, so only the preview has that. */
    g_autofree char *time =
        show_event_time(first->was ? first->was : first->will_be, context->zone);
    const char *answer = wish.answer && first->will_be ? first->will_be->answer : NULL;
    const char *verb = wish.deletes                  ? "cancel the event"
                       : text_is(answer, "accepted") ? "accept the invitation"
                       : text_is(answer, "declined") ? "decline the invitation"
                       : answer                      ? "say maybe to the invitation"
                       : first->was                  ? "change the event"
                                                     : "add an event";
    intent->summary =
        changes->len > 1
            ? g_strdup_printf("add %u events", changes->len)
            : g_strdup_printf("%s %s %s", verb,
                              first->is_from_then_on ? "for all its times from" : "on", time);
    return true;
}

/* By their times alone, since a title may be a stranger's. */
static void append_clashes(GString *line, Account *account, const EventChange *change,
                           GTimeZone *zone)
{
    const Event *event = change->will_be;
    if (!event || event->is_all_day || !event->is_busy ||
        (change->was && change->was->start == event->start && change->was->end == event->end))
        return;
    g_autoptr(Agenda) agenda = agenda_read(account, (Period){event->start, event->end}, zone);
    for (guint i = 0, count = 0; i < agenda->events->len && count < MAX_CLASHES; i++) {
        const Event *other = agenda->events->pdata[i];
        if (!other->is_busy || other->is_all_day || text_is(other->url, change->url) ||
            other->end <= event->start || other->start >= event->end)
            continue;
        g_autofree char *start = clock_format(other->start, zone, "%H:%M");
        g_autofree char *end = clock_format(other->end, zone, "%H:%M");
        g_string_append_printf(line, "%s %s–%s", count++ ? " and" : ". You are already busy", start,
                               end);
    }
}

static char *receipt_of(Account *account, const EventChange *change, bool is_alone, GTimeZone *zone)
{
    const Event *event = change->will_be ? change->will_be : change->was;
    g_autofree char *words = show_event(event, zone);
    const char *verb = !change->will_be ? "Cancelled" : change->was ? "Changed" : "Added";
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "📅 %s%s: %s", change->will_be && event->answer ? "Answered" : verb,
                    change->is_from_then_on ? " from then on" : "", words);
    if (change->will_be && event->answer)
        g_string_append_printf(line, " (%s)", event->answer);
    if (is_alone)
        append_clashes(line, account, change, zone);
    if (change->told->len && !json_bool(account->found, "sends_invitations"))
        g_string_append(line, ". This calendar server sends no mail, so nobody has been told");
    return text_take(&line);
}

bool event_call_run(const ToolContext *context, EventWish wish, ToolResult *result, GError **error)
{
    g_autoptr(Account) account = account_new(context->settings, context->db, NULL);
    g_autoptr(GPtrArray) changes = changes_for(context, account, wish, error);
    if (!changes)
        return false;
    g_auto(Intent) fresh = {0};
    describe(changes, context->zone, &fresh);
    if (!text_is(fresh.fingerprint, context->intent->fingerprint))
        return fail(error, "that event has just changed; list it again");
    result->taint = g_strdup(wish.id || wish.file_text ? CALENDAR_TAINT : NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    guint made = 0;
    ARRAY_EACH (EventChange, change, changes) {
        g_autoptr(GError) problem = NULL;
        if (!change_make(account, change, context->turn->id, context->zone, &problem)) {
            g_string_append_printf(text, "Not done: %s.\n", problem->message);
            /* One of a file may be there already. Any other trouble would only repeat. */
            if (error_is(problem, ERROR_BUSY))
                continue;
            break;
        }
        g_autofree char *receipt = receipt_of(account, change, changes->len == 1, context->zone);
        const char *one_time = wish.id && !strchr(wish.id, '+') ? strchr(wish.id, '@') : NULL;
        g_string_append_printf(text, "%s. id=%" G_GINT64_FORMAT "%s\n", receipt, change->id,
                               one_time ? one_time : "");
        g_free(result->receipt);
        result->receipt =
            ++made == 1 ? g_steal_pointer(&receipt) : g_strdup_printf("📅 Added %u events", made);
        if (!result->thing)
            result->thing = thing_of(change);
    }
    result->text = g_strchomp(text_take(&text));
    result->is_error = !made;
    return true;
}

bool event_call_is_offered(const Settings *settings, G_GNUC_UNUSED Db *db,
                           G_GNUC_UNUSED bool is_guest)
{
    return calendar_has_server(settings);
}
