-- Where each mail that a result has named was last seen. Nothing of its content is kept.
CREATE TABLE mails (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    folder TEXT NOT NULL,
    validity INTEGER NOT NULL, -- The folder's UIDVALIDITY, without which a UID means nothing.
    uid INTEGER,               -- NULL after a move of which the server told nothing.
    message_id TEXT,           -- Finds it again once it has moved.
    UNIQUE (folder, validity, uid)
) STRICT;

-- Written before the server is asked, so that /undo also finds a filing that was interrupted.
CREATE TABLE mail_filings (
    id INTEGER PRIMARY KEY,
    turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    mail_id INTEGER NOT NULL,
    action TEXT NOT NULL,
    origin TEXT, -- The two folders of a move.
    destination TEXT,
    is_undone INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX mail_filings_of_turn ON mail_filings (turn_id);

-- Mails on their way. One without a copy may or may not have left.
CREATE TABLE mail_sends (
    message_id TEXT PRIMARY KEY,
    turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    recipients TEXT NOT NULL,
    copy TEXT -- It has left, and this has yet to reach the Sent folder.
) STRICT;
