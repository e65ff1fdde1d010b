-- See store/restore.h. A restore that lies in the future was stamped by a wrong clock.
CREATE TRIGGER hold_back_after_restore AFTER INSERT ON messages
WHEN new.state = 'new' AND (SELECT CAST(value AS INTEGER) BETWEEN new.sent_at + 1 AND new.stored_at
    FROM variables WHERE name = 'restored_at')
BEGIN
    UPDATE messages SET state = 'done', fate = 'sent before a restore' WHERE id = new.id;
END;

CREATE TRIGGER tell_of_restore AFTER UPDATE OF fate ON messages
WHEN new.fate = 'sent before a restore'
BEGIN
    INSERT INTO notices (text) SELECT 'I was restored from an earlier copy, and act on no message '
        || 'from before that. If you are still waiting for something, please ask again.'
        FROM variables WHERE name = 'restore_is_untold';
    DELETE FROM variables WHERE name = 'restore_is_untold';
END;
