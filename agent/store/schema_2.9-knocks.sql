-- Strangers who wrote, and groups that the account is in: ids and names, never their words.
CREATE TABLE knocks (
    channel TEXT NOT NULL,
    key TEXT NOT NULL,
    name TEXT,
    is_group INTEGER NOT NULL,
    seen_at INTEGER NOT NULL,
    PRIMARY KEY (channel, key)
) STRICT, WITHOUT ROWID;
