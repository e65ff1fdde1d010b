ALTER TABLE channels ADD failed_at INTEGER; -- NULL once it has worked again.

-- An answer from the dashboard waits until the chat has been read: an earlier one may be there.
ALTER TABLE questions ADD held_choice TEXT;
ALTER TABLE questions ADD answered_at INTEGER;
ALTER TABLE questions ADD answered_in TEXT;
CREATE INDEX questions_of_turn ON questions (turn_id) WHERE answered_at IS NOT NULL;

-- What an owner did by hand, for the audit log, where each stands after the call of its time.
CREATE TABLE interventions (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    after_call_id INTEGER NOT NULL,
    kind TEXT NOT NULL,
    summary TEXT NOT NULL,
    turn_id INTEGER
) STRICT;
CREATE INDEX interventions_by_call ON interventions (after_call_id);

-- A message counts as sent once its first part has left. The terminal prints some without any.
ALTER TABLE messages ADD is_note INTEGER NOT NULL DEFAULT 0;
DROP TRIGGER count_message;
CREATE TRIGGER count_message AFTER INSERT ON messages
WHEN new.kind <> 'encrypted' AND NOT new.is_note
BEGIN
    INSERT INTO activity (quarter, received, sent)
        VALUES (new.sent_at / 900000, NOT new.is_ours,
            new.is_ours AND (SELECT is_local FROM chats WHERE id = new.chat_id) IS 1)
        ON CONFLICT DO UPDATE SET received = received + excluded.received,
            sent = sent + excluded.sent;
    UPDATE activity SET replies = replies + 1, reply_ms = reply_ms + max(0, new.sent_at -
            (SELECT max(sent_at) FROM messages WHERE turn_id = new.turn_id AND NOT is_ours))
        WHERE new.is_ours AND quarter = new.sent_at / 900000
            AND (SELECT count(*) > 1 AND sum(is_ours) = 1 FROM messages WHERE turn_id = new.turn_id);
END;

CREATE TRIGGER count_sent AFTER UPDATE OF state ON outbox
WHEN (new.state = 'sent') <> (old.state = 'sent')
    AND new.id = (SELECT min(id) FROM outbox WHERE message_id = new.message_id)
    AND NOT (SELECT is_local FROM chats WHERE id = new.chat_id)
BEGIN
    UPDATE activity SET sent = sent + iif(new.state = 'sent', 1, -1)
        WHERE quarter = new.created_at / 900000;
END;
