#include "store/fact_edits.h"

#include "store/sql.h"

SQL_RECORD(FactEdit, fact_edit, FIELD(FactEdit, id), FIELD(FactEdit, turn_id),
           FIELD(FactEdit, is_added), FIELD(FactEdit, is_undone), FIELD(FactEdit, heading),
           FIELD(FactEdit, parents), FIELD(FactEdit, text), FIELD(FactEdit, lines));

void fact_edit_add(Db *db, int64_t turn_id, const FactEdit *edit)
{
    sql_run(db,
            "INSERT INTO fact_edits (turn_id, is_added, heading, parents, text, lines) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            SQL(INT(turn_id), INT(edit->is_added), TEXT(edit->heading), TEXT(edit->parents),
                TEXT(edit->text), TEXT(edit->lines)));
}

GPtrArray *fact_edits_of_turn(Db *db, int64_t turn_id)
{
    return sql_all(db, &fact_edit_record, "SELECT * FROM fact_edits WHERE turn_id = ? ORDER BY id",
                   SQL(INT(turn_id)));
}

void fact_edit_update(Db *db, const FactEdit *edit)
{
    sql_run(db,
            "UPDATE fact_edits SET is_undone = ?, heading = ?, parents = ?, lines = ? WHERE id = ?",
            SQL(INT(edit->is_undone), TEXT(edit->heading), TEXT(edit->parents), TEXT(edit->lines),
                INT(edit->id)));
}

void fact_edits_drop(Db *db, const FactEdit *forgotten)
{
    sql_run(db, "DELETE FROM fact_edits WHERE text = ? AND heading IS ? AND parents IS ?",
            SQL(TEXT(forgotten->text), TEXT(forgotten->heading), TEXT(forgotten->parents)));
}
