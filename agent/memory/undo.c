#include "memory/undo.h"

#include "base/text.h"
#include "memory/fact_changes.h"
#include "store/proposals.h"

static bool reverse(Db *db, const Settings *settings, FactEdit *edit, GString *report)
{
    g_autoptr(GError) error = NULL;
    bool has_changed = false, takes_out = edit->is_added != edit->is_undone;
    bool is_reversed = facts_reverse(db, settings, edit, &has_changed, &error);
    g_autofree char *description = fact_edit_describe(edit);
    text_append_escaped(report, "- %s: %s\n",
                        !is_reversed  ? error->message
                        : !takes_out  ? "Remembered again"
                        : has_changed ? "Forgot"
                                      : "Left alone, as it was edited since",
                        description);
    return is_reversed && (has_changed || !takes_out);
}

static void drop_proposals(Db *db, int64_t turn_id, GString *report)
{
    g_autoptr(GPtrArray) proposals = proposals_of_turn(db, turn_id);
    ARRAY_EACH (const Proposal, proposal, proposals) {
        text_append_escaped(report, "- Dropped the proposed fact: %s\n", proposal->fact);
        proposal_close_question(db, proposal->id, "no");
        proposal_drop(db, proposal->id);
    }
}

bool memory_undo_turn(Db *db, const Settings *settings, int64_t turn_id, Direction direction,
                      GString *report)
{
    bool is_redo = direction == RESTORE_REDO, is_whole = true;
    if (!is_redo)
        drop_proposals(db, turn_id, report);
    g_autoptr(GPtrArray) edits = fact_edits_of_turn(db, turn_id);
    for (guint i = 0; i < edits->len; i++) {
        FactEdit *edit = edits->pdata[is_redo ? i : edits->len - 1 - i];
        if (edit->is_undone == is_redo)
            is_whole &= reverse(db, settings, edit, report);
    }
    return is_whole;
}
