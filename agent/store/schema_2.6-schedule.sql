-- A repeat becomes an RFC 5545 rule. It was a word, or such as "every 2 weeks".
UPDATE reminders SET repeat = 'FREQ=' || CASE
        WHEN repeat = 'weekdays' THEN 'WEEKLY;BYDAY=MO,TU,WE,TH,FR'
        WHEN repeat LIKE 'every % days' THEN 'DAILY'
        WHEN repeat LIKE 'every %' THEN upper(rtrim(ltrim(substr(repeat, 7), '0123456789 '), 's')) || 'LY'
        ELSE upper(repeat)
    END || iif(repeat LIKE 'every %', ';INTERVAL=' || CAST(substr(repeat, 7) AS INTEGER), '')
    WHERE repeat NOT NULL;

-- The owner's chat that set it for someone else.
ALTER TABLE reminders ADD COLUMN from_chat_id INTEGER REFERENCES chats;

-- A reminder as it was before a turn changed it. Undo and redo each swap the two.
CREATE TABLE reminder_edits (
    turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    reminder_id INTEGER NOT NULL REFERENCES reminders ON DELETE CASCADE,
    is_undone INTEGER NOT NULL DEFAULT 0,
    text TEXT NOT NULL,
    taint TEXT,
    start TEXT NOT NULL,
    repeat TEXT,
    zone TEXT NOT NULL,
    due_at INTEGER NOT NULL,
    permissions TEXT,
    watch_url TEXT,
    PRIMARY KEY (turn_id, reminder_id)
) STRICT;

-- Each owner has a briefing of their own.
INSERT INTO variables SELECT 'briefing.day.' || chats.id, value FROM variables, chats
    WHERE variables.name = 'briefing.day';
DELETE FROM variables WHERE name = 'briefing.day';
