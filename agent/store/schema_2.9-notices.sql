-- What the owner is to be told by code that cannot queue a reply itself. The loop empties it.
CREATE TABLE notices (
    id INTEGER PRIMARY KEY,
    text TEXT NOT NULL,
    failing_channel TEXT,
    chat_id INTEGER -- The chat that it is about.
);
