-- What /undo needs to know of a call, so that it compares no tool's name.
ALTER TABLE calls ADD is_undoable INTEGER NOT NULL DEFAULT 0;
ALTER TABLE calls ADD goes_out INTEGER NOT NULL DEFAULT 0;
ALTER TABLE calls ADD receipt TEXT;
UPDATE calls SET is_undoable = 1
    WHERE tool IN ('remember', 'set_reminder', 'cancel_reminder', 'schedule_job');
UPDATE calls SET goes_out = 1
    WHERE tool IN ('web_fetch', 'send_message', 'send_file') OR tool GLOB '*__*'
        OR (tool = 'run_shell' AND reasons LIKE '%network%');
CREATE INDEX calls_with_links ON calls (at) WHERE links IS NOT NULL;
-- A skipped call that the owner can still have done, by a code.
ALTER TABLE calls ADD is_offered INTEGER NOT NULL DEFAULT 0;

CREATE TABLE new_questions (
    id INTEGER PRIMARY KEY,
    chat_id INTEGER NOT NULL REFERENCES chats,
    kind TEXT NOT NULL,
    turn_id INTEGER,
    subject_id INTEGER NOT NULL,
    token TEXT NOT NULL,
    text TEXT NOT NULL,
    choices TEXT NOT NULL,
    asked_at INTEGER NOT NULL,
    delivered_at INTEGER,
    expires_at INTEGER,
    answer TEXT,
    code TEXT, -- What the owner must type in place of a yes.
    wrong_codes INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO new_questions SELECT *, NULL, 0 FROM questions;
DROP TABLE questions;
ALTER TABLE new_questions RENAME TO questions;
-- Format 1 gave a question ten minutes, which the upgrade itself can use up. It now has a day.
UPDATE questions SET expires_at = expires_at - 600000 + 86400000 WHERE answer IS NULL AND expires_at;
CREATE UNIQUE INDEX questions_open ON questions (chat_id) WHERE answer IS NULL;
CREATE INDEX questions_with_code ON questions (chat_id, id) WHERE code IS NOT NULL;

-- These last until revoked, but for format 1's, which were given for one conversation.
CREATE TABLE always (
    id INTEGER PRIMARY KEY,
    chat_id INTEGER NOT NULL REFERENCES chats,
    key TEXT NOT NULL,
    is_lasting INTEGER NOT NULL DEFAULT 1,
    UNIQUE (chat_id, key)
) STRICT;
INSERT INTO always SELECT NULL, chat_id, key, 0 FROM grants;
DROP TABLE grants;
CREATE TRIGGER end_old_grants AFTER UPDATE OF history_from ON chats
BEGIN
    DELETE FROM always WHERE chat_id = new.id AND NOT is_lasting;
END;

CREATE TABLE confirmed_addresses (address TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- The files, reminders, jobs and events that were made or confirmed for a request.
CREATE TABLE things (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    turn_id INTEGER NOT NULL, -- Whose messages are the request.
    used_in_turn INTEGER NOT NULL,
    PRIMARY KEY (kind, key)
) STRICT, WITHOUT ROWID;
INSERT OR REPLACE INTO things
    SELECT 'file', path, turn_id, turn_id FROM changes JOIN checkpoints ON id = checkpoint_id
    WHERE old_mode = 0 AND new_mode & 61440 = 32768 AND state = 'closed' ORDER BY id;
INSERT INTO things SELECT iif(permissions IS NULL, 'reminder', 'job'), id, set_in_turn, set_in_turn
    FROM reminders WHERE state = 'pending' AND set_in_turn;
