-- What holds an event on the calendar server, so that a model can name it by a short number.
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,
    tag TEXT -- Its ETag when it was last shown or written.
) STRICT;

-- For /undo, and stored before the server is asked. A NULL text means that there was no event.
CREATE TABLE event_writes (
    id INTEGER PRIMARY KEY,
    turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    at INTEGER NOT NULL,
    url TEXT NOT NULL,
    label TEXT NOT NULL,
    old_text TEXT,
    new_text TEXT,
    is_undone INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX event_writes_of_turn ON event_writes (turn_id);
