-- The search index is built again from the messages, in small steps: see store/search_index.h.
DROP TRIGGER outdate_search;
DROP TABLE search;
DELETE FROM variables WHERE name IN ('search_indexed', 'search_outdated');

CREATE VIRTUAL TABLE search_new USING fts5(words, speaker, chat, tokenize = 'ascii');
CREATE VIRTUAL TABLE search_old USING fts5(words, speaker, chat, tokenize = 'ascii');

-- When each thousand of messages was sent, which turns a range of time into one of ids.
CREATE TABLE search_spans (
    thousand INTEGER PRIMARY KEY,
    first_at INTEGER NOT NULL,
    last_at INTEGER NOT NULL
) STRICT;

-- Messages that the index has yet to read again.
CREATE TABLE search_changes (message_id INTEGER PRIMARY KEY) STRICT;

-- What begins with a slash counts as a chat command until a turn takes it.
CREATE TRIGGER reindex_message AFTER UPDATE OF text, media_name, turn_id ON messages
WHEN new.text <> old.text OR new.media_name IS NOT old.media_name OR new.text GLOB '/*'
BEGIN
    INSERT OR IGNORE INTO search_changes VALUES (new.id);
END;

-- The next message may be given the same id.
CREATE TRIGGER reindex_removed_message AFTER DELETE ON messages
BEGIN
    INSERT OR IGNORE INTO search_changes VALUES (old.id);
END;

-- What a turn added to MEMORY.md or removed from it, for /undo and /redo.
CREATE TABLE fact_edits (
    id INTEGER PRIMARY KEY,
    turn_id INTEGER NOT NULL,
    is_added INTEGER NOT NULL,
    heading TEXT,
    parents TEXT,
    text TEXT NOT NULL,
    lines TEXT NOT NULL, -- As they stand in the file, with what is nested.
    is_undone INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX fact_edits_of_turn ON fact_edits (turn_id);
INSERT INTO fact_edits (turn_id, is_added, text, lines)
    SELECT turn_id, 1, fact, printf('- %s <!-- added:%s%s%s -->%s', fact,
        date(created_at / 1000, 'unixepoch'), ' expires:' || expires,
        iif(taint IS NULL, '', ' source:untrusted'), char(10))
    FROM proposals WHERE state = 'saved' ORDER BY id;
UPDATE proposals SET fact = '' WHERE state = 'saved';

ALTER TABLE proposals ADD about TEXT;
ALTER TABLE proposals ADD replaces TEXT;
ALTER TABLE proposals ADD traces TEXT;

-- What /forget has yet to take out of the records, the notes and the log: see memory/forgetting.c.
CREATE TABLE forgettings (id INTEGER PRIMARY KEY, traces TEXT NOT NULL) STRICT;
