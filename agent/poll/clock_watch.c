#include "poll/clock_watch.h"

#include "base/log.h"
#include "schedule/schedule.h"
#include "store/leaps.h"
#include "store/notices.h"
#include "store/zone.h"

#define MIN_JUMP_MS MINUTE_MS

static void mend_schedule(const Run *run, int64_t now, int64_t returned_from)
{
    g_autoptr(GTimeZone) zone = zone_get(run->db, run->settings);
    g_autofree char *mended = schedule_rewind(run->db, zone, now);
    g_autofree char *shown = clock_format(returned_from, zone, "%-d %B %Y, %H:%M");
    log_warn("  the clock was set back from %s", shown);
    g_autofree char *notice = g_strdup_printf(
        "This machine's clock was wrong, and has been set back from %s. %s", shown, mended);
    if (*mended)
        notice_add(run->db, notice, NULL);
}

static void record(Run *run)
{
    g_autoptr(Transaction) transaction = db_begin(run->db);
    /* Read under the lock, or another process's newer record would look like a step back. */
    leaps_record(run->db, clock_now());
    db_commit(transaction, NULL);
}

bool clock_watch_tend(Run *run)
{
    run->active_at = MIN(run->active_at, run->now);
    run->owner_at = MIN(run->owner_at, run->now);
    if (leaps_need_recording(run->db, run->now))
        record(run);
    int64_t before = run->booted_at;
    run->booted_at = clock_now() - clock_deadline(0);
    return before && ABS(run->booted_at - before) > MIN_JUMP_MS;
}

void clock_watch_settle(Run *run, const ChannelThread *thread)
{
    if (!channel_thread_is_ready(thread) || channel_thread_is_stale(thread) ||
        !leaps_returned_from(run->db))
        return;
    /* A run that stays listens, and so learns the time. */
    if (channel_thread_lacks_time(thread)) {
        run->has_work = true;
        return;
    }
    g_autoptr(Transaction) transaction = db_begin(run->db);
    int64_t returned_from = leaps_returned_from(run->db);
    int64_t now = clock_now(), lead_ms = channel_thread_clock_lead(thread);
    if (!returned_from)
        return;
    leaps_take_back(run->db, now + MAX(lead_ms, 0));
    if (now + lead_ms < returned_from - MIN_JUMP_MS)
        mend_schedule(run, now + lead_ms, returned_from);
    db_commit(transaction, NULL);
}
