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
