-- Format 1. Times are milliseconds since 1970. A `taint` names where untrusted text came from,
-- and is NULL for the owner's own words.

CREATE TABLE variables (name TEXT PRIMARY KEY, value ANY) STRICT, WITHOUT ROWID;

CREATE TABLE channels (
    name TEXT PRIMARY KEY,
    polled_at INTEGER,  -- The last time it had delivered everything.
    problem TEXT,
    failures INTEGER NOT NULL DEFAULT 0,
    needs_person INTEGER NOT NULL DEFAULT 0,
    retry_at INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE chats (
    id INTEGER PRIMARY KEY,
    channel TEXT NOT NULL,
    key TEXT NOT NULL,  -- As in the allow-lists.
    address TEXT,       -- Where the channel last saw it.
    name TEXT,
    is_group INTEGER NOT NULL DEFAULT 0,
    allowed_at INTEGER, -- NULL while it is on no allow-list.
    watermark INTEGER NOT NULL DEFAULT 0,    -- When its newest stored message was sent.
    history_from INTEGER NOT NULL DEFAULT 0, -- The message at which /new cut the conversation.
    UNIQUE (channel, key)
) STRICT;

CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    chat_id INTEGER NOT NULL REFERENCES chats,
    external_id TEXT, -- NULL for our own.
    is_ours INTEGER NOT NULL DEFAULT 0,
    sender TEXT,
    sender_name TEXT,
    sent_at INTEGER NOT NULL,
    stored_at INTEGER NOT NULL,
    expires_at INTEGER,
    kind TEXT NOT NULL DEFAULT 'text',
    text TEXT NOT NULL DEFAULT '',
    quoted TEXT,
    taint TEXT,
    is_addressed INTEGER NOT NULL DEFAULT 0,
    is_scheduled INTEGER NOT NULL DEFAULT 0,
    in_history INTEGER NOT NULL DEFAULT 1,
    answers TEXT, -- The token of the question whose button this is, or the id reacted to.
    media_ref TEXT,
    media_type TEXT,
    media_name TEXT,
    media_size INTEGER NOT NULL DEFAULT 0,
    media_state TEXT CHECK (media_state IN ('remote', 'wanted', 'saved', 'failed')),
    media_file TEXT, -- Its name in state/media.
    media_problem TEXT,
    state TEXT NOT NULL CHECK (state IN ('encrypted', 'new', 'running', 'queued', 'taken', 'done')),
    fate TEXT,
    turn_id INTEGER,
    UNIQUE (chat_id, external_id)
) STRICT;
CREATE INDEX messages_of_chat ON messages (chat_id, id);
CREATE INDEX messages_open ON messages (state, chat_id, id) WHERE state <> 'done';
CREATE INDEX messages_of_turn ON messages (turn_id) WHERE turn_id IS NOT NULL;
CREATE INDEX messages_expiring ON messages (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX messages_with_media ON messages (media_state, stored_at) WHERE media_state IS NOT NULL;

-- Chats that could not be matched against the allow-lists. Nothing of their content is kept.
CREATE TABLE unmatched (
    channel TEXT NOT NULL,
    address TEXT NOT NULL,
    reason TEXT NOT NULL,
    seen_at INTEGER NOT NULL,
    PRIMARY KEY (channel, address)
) STRICT;

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY,
    chat_id INTEGER NOT NULL REFERENCES chats,
    message_id INTEGER NOT NULL REFERENCES messages,
    text TEXT NOT NULL, -- One part, in the channel's markup.
    file TEXT,
    file_name TEXT,
    send_key TEXT NOT NULL,
    external_id TEXT,
    question_id INTEGER,
    state TEXT NOT NULL DEFAULT 'pending'
        CHECK (state IN ('pending', 'sending', 'sent', 'refused', 'cancelled')),
    attempts INTEGER NOT NULL DEFAULT 0,
    unknowns INTEGER NOT NULL DEFAULT 0, -- Attempts that may have arrived.
    created_at INTEGER NOT NULL,
    due_at INTEGER NOT NULL DEFAULT 0,     -- Our own pause or back-off.
    not_before INTEGER NOT NULL DEFAULT 0, -- The service's deadline.
    sent_at INTEGER,
    problem TEXT
) STRICT;
CREATE INDEX outbox_open ON outbox (chat_id, id) WHERE state IN ('pending', 'sending');
CREATE INDEX outbox_refused ON outbox (created_at) WHERE state = 'refused';
CREATE INDEX outbox_of_message ON outbox (message_id);
CREATE INDEX outbox_by_key ON outbox (send_key);
CREATE INDEX outbox_by_external_id ON outbox (external_id) WHERE external_id IS NOT NULL;
CREATE INDEX outbox_of_question ON outbox (question_id) WHERE question_id IS NOT NULL;

CREATE TABLE turns (
    id INTEGER PRIMARY KEY,
    chat_id INTEGER NOT NULL REFERENCES chats,
    kind TEXT NOT NULL CHECK (kind IN ('chat', 'plan', 'job')),
    state TEXT NOT NULL
        CHECK (state IN ('pending', 'running', 'waiting', 'done', 'failed', 'stopped')),
    request TEXT, -- A job's prompt, or the task after /plan.
    input TEXT,   -- Untrusted text that a job starts with.
    taint TEXT,
    plan TEXT,    -- JSON steps: the mandate, an approved plan or a job's permissions.
    is_plan_approved INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    waits INTEGER NOT NULL DEFAULT 0, -- Tries in a row that found the model unavailable.
    due_at INTEGER NOT NULL DEFAULT 0,
    is_due_fixed INTEGER NOT NULL DEFAULT 0, -- A guest's message does not bring it forward.
    problem TEXT,
    created_at INTEGER NOT NULL,
    ended_at INTEGER
) STRICT;
CREATE INDEX turns_open ON turns (chat_id, id) WHERE state IN ('pending', 'running', 'waiting');
CREATE INDEX turns_of_chat ON turns (chat_id, created_at);
CREATE INDEX turns_failed ON turns (id) WHERE state = 'failed';

-- Also the audit log.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    turn_id INTEGER NOT NULL REFERENCES turns,
    run_id INTEGER,
    at INTEGER NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    summary TEXT NOT NULL,
    identity TEXT,
    is_effect INTEGER NOT NULL DEFAULT 0,
    is_guest INTEGER NOT NULL DEFAULT 0,
    risk TEXT,
    reasons TEXT,
    turn_taint TEXT,
    mandate TEXT,
    verdict TEXT NOT NULL, -- Why it ran or did not, in words.
    fingerprint TEXT,      -- Of what the question showed.
    grant_key TEXT,        -- What "always" would allow.
    state TEXT NOT NULL CHECK (state IN ('asked', 'approved', 'running', 'done', 'failed',
        'invalid', 'denied', 'refused', 'unmandated', 'interrupted')),
    result TEXT,
    result_taint TEXT,
    exact_arguments TEXT, -- Not redacted, while the turn is open.
    exact_result TEXT,
    links TEXT, -- One a line.
    duration_ms INTEGER
) STRICT;
CREATE TRIGGER forget_exact_calls AFTER UPDATE OF state ON turns
WHEN new.state IN ('done', 'failed', 'stopped')
BEGIN
    UPDATE calls SET exact_arguments = NULL, exact_result = NULL WHERE turn_id = new.id;
END;
CREATE INDEX calls_of_turn ON calls (turn_id);
CREATE INDEX calls_of_tool ON calls (tool, at);
CREATE INDEX calls_with_effect ON calls (id) WHERE is_effect;
CREATE INDEX calls_stopped ON calls (id) WHERE state IN ('denied', 'refused', 'unmandated');

CREATE TABLE questions (
    id INTEGER PRIMARY KEY,
    chat_id INTEGER NOT NULL REFERENCES chats,
    kind TEXT NOT NULL CHECK (kind IN ('call', 'plan', 'memory')),
    turn_id INTEGER,
    subject_id INTEGER NOT NULL, -- The call, the turn or the proposal.
    token TEXT NOT NULL,
    text TEXT NOT NULL,
    choices TEXT NOT NULL, -- Separated by spaces.
    asked_at INTEGER NOT NULL,
    delivered_at INTEGER, -- By the service's clock, like the answers.
    expires_at INTEGER,   -- By ours.
    answer TEXT           -- NULL while it is open.
) STRICT;
CREATE UNIQUE INDEX questions_open ON questions (chat_id) WHERE answer IS NULL;

-- What "always" allowed, until /new.
CREATE TABLE grants (
    chat_id INTEGER NOT NULL REFERENCES chats,
    key TEXT NOT NULL,
    PRIMARY KEY (chat_id, key)
) STRICT, WITHOUT ROWID;

-- The flight recorder. A run is one request to an engine; its context is made of pieces, each
-- stored once.
CREATE TABLE pieces (
    id INTEGER PRIMARY KEY,
    hash TEXT UNIQUE,
    message_id INTEGER,
    text TEXT NOT NULL,
    used_at INTEGER NOT NULL
) STRICT;
CREATE INDEX pieces_of_message ON pieces (message_id) WHERE message_id IS NOT NULL;
CREATE INDEX pieces_by_use ON pieces (used_at);

-- Calls outlive their runs, and tell a repeat by the run's id, so an id is never used twice.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    turn_id INTEGER NOT NULL REFERENCES turns,
    purpose TEXT NOT NULL CHECK (purpose IN ('answer', 'nudge', 'plan')),
    engine TEXT NOT NULL,
    model TEXT,
    system_piece INTEGER NOT NULL,
    tools_piece INTEGER NOT NULL,
    prompt_pieces TEXT NOT NULL, -- A JSON array of ids.
    images TEXT NOT NULL,        -- A JSON array of names in state/media.
    started_at INTEGER NOT NULL,
    ended_at INTEGER,
    outcome TEXT
) STRICT;
CREATE INDEX runs_of_turn ON runs (turn_id);

CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    chat_id INTEGER NOT NULL,
    is_guest INTEGER NOT NULL,
    at INTEGER NOT NULL,
    text TEXT,
    calls TEXT, -- JSON: [{name, arguments}]
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL
) STRICT;
CREATE INDEX steps_of_run ON steps (run_id);
CREATE INDEX steps_by_time ON steps (at);

-- Totals for the plots, by quarters of an hour since 1970, so that they add up to the days of any
-- time zone. A reply's time runs from a turn's last message to the first thing that it says.
CREATE TABLE activity (
    quarter INTEGER PRIMARY KEY,
    received INTEGER NOT NULL DEFAULT 0,
    sent INTEGER NOT NULL DEFAULT 0,
    replies INTEGER NOT NULL DEFAULT 0,
    reply_ms INTEGER NOT NULL DEFAULT 0,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0
) STRICT;

-- A message that came encrypted is stored again once it can be read.
CREATE TRIGGER count_message AFTER INSERT ON messages WHEN new.kind <> 'encrypted'
BEGIN
    INSERT INTO activity (quarter, received, sent)
        VALUES (new.sent_at / 900000, NOT new.is_ours, new.is_ours)
        ON CONFLICT DO UPDATE SET received = received + excluded.received,
            sent = sent + excluded.sent;
    UPDATE activity SET replies = replies + 1, reply_ms = reply_ms + max(0, new.sent_at -
            (SELECT max(sent_at) FROM messages WHERE turn_id = new.turn_id AND NOT is_ours))
        WHERE new.is_ours AND quarter = new.sent_at / 900000
            AND (SELECT count(*) > 1 AND sum(is_ours) = 1 FROM messages WHERE turn_id = new.turn_id);
END;

CREATE TRIGGER count_tokens AFTER INSERT ON steps
BEGIN
    INSERT INTO activity (quarter, input_tokens, output_tokens)
        VALUES (new.at / 900000, new.input_tokens, new.output_tokens)
        ON CONFLICT DO UPDATE SET input_tokens = input_tokens + excluded.input_tokens,
            output_tokens = output_tokens + excluded.output_tokens;
END;

-- The workspace as it was last seen. A mode is stat()'s, and 0 means absent. A content is a blob of
-- checkpoints.git, empty for a folder, or begins with '?' for what could not be kept.
CREATE TABLE workspace_entries (
    path TEXT PRIMARY KEY,
    mode INTEGER NOT NULL,
    content TEXT NOT NULL,
    stamp TEXT NOT NULL -- While stat() gives the same, the file is not read again.
) STRICT, WITHOUT ROWID;

-- One for each call that changed the workspace. While it is open, workspace_entries is its before.
CREATE TABLE checkpoints (
    id INTEGER PRIMARY KEY,
    turn_id INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    call_id INTEGER NOT NULL,
    at INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('open', 'closed', 'undone'))
) STRICT;
CREATE INDEX checkpoints_of_turn ON checkpoints (turn_id);

CREATE TABLE changes (
    checkpoint_id INTEGER NOT NULL REFERENCES checkpoints ON DELETE CASCADE,
    path TEXT NOT NULL,
    old_mode INTEGER NOT NULL,
    old_content TEXT NOT NULL,
    new_mode INTEGER NOT NULL,
    new_content TEXT NOT NULL,
    PRIMARY KEY (checkpoint_id, path)
) STRICT, WITHOUT ROWID;

CREATE TABLE undone_turns (turn_id INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE) STRICT;

-- Facts that the model proposed. MEMORY.md holds the saved ones; these rows let /undo find them.
CREATE TABLE proposals (
    id INTEGER PRIMARY KEY,
    chat_id INTEGER NOT NULL REFERENCES chats,
    turn_id INTEGER NOT NULL,
    fact TEXT NOT NULL, -- Empty once dropped.
    expires TEXT,       -- The last day on which it holds.
    taint TEXT,
    state TEXT NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'saved', 'dropped')),
    is_asked INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL
) STRICT;
CREATE INDEX proposals_waiting ON proposals (chat_id, id) WHERE state = 'waiting';

CREATE TABLE guest_notes (
    id INTEGER PRIMARY KEY,
    chat_id INTEGER NOT NULL REFERENCES chats,
    text TEXT NOT NULL,
    expires TEXT,
    created_at INTEGER NOT NULL,
    UNIQUE (chat_id, text)
) STRICT;

CREATE TABLE skill_consents (name TEXT PRIMARY KEY, hash TEXT NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE skill_uses (
    turn_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    chat_id INTEGER NOT NULL,
    permissions TEXT NOT NULL, -- As consented to, separated by spaces.
    at INTEGER NOT NULL,
    PRIMARY KEY (turn_id, name)
) STRICT, WITHOUT ROWID;

-- The words of the messages up to the variable search_indexed: see store/search.h.
CREATE VIRTUAL TABLE search USING fts5(words, content = '', columnsize = 0, tokenize = 'ascii');

-- The messages that a call's result shows.
CREATE TABLE shown (
    message_id INTEGER NOT NULL,
    call_id INTEGER NOT NULL,
    PRIMARY KEY (message_id, call_id)
) STRICT, WITHOUT ROWID;

-- Deleted messages whose copies in the daily notes and the write-ahead log have yet to go.
CREATE TABLE erasures (message_id INTEGER PRIMARY KEY, turn_id INTEGER) STRICT;

-- A deleted message keeps its row, so that its id stays known, and nothing else.
CREATE TRIGGER erase_message_copies AFTER UPDATE OF kind ON messages WHEN new.kind = 'deleted'
BEGIN
    INSERT OR IGNORE INTO erasures VALUES (new.id, new.turn_id);
    UPDATE pieces SET text = '[deleted message]' || char(10), hash = NULL WHERE message_id = new.id;
    UPDATE outbox SET text = '', state = iif(state = 'pending', 'cancelled', state)
        WHERE message_id = new.id;
    UPDATE calls SET result = '[It showed a message that has since been deleted.]', exact_result = NULL
        WHERE id IN (SELECT call_id FROM shown WHERE message_id = new.id);
    -- A turn that goes on after a question has the results of its calls in its prompt.
    UPDATE pieces SET text = '[deleted result]' || char(10), hash = NULL
        WHERE text GLOB '<chat_call *' AND id IN (
            SELECT piece.value FROM shown JOIN calls ON calls.id = call_id JOIN runs USING (turn_id)
                JOIN json_each(prompt_pieces) AS piece WHERE message_id = new.id);
    UPDATE turns SET request = '[deleted message]'
        WHERE id = new.turn_id AND kind = 'plan' AND NOT new.is_ours;
    UPDATE steps SET text = NULL
        WHERE new.is_ours AND run_id IN (SELECT id FROM runs WHERE turn_id = new.turn_id);
END;

CREATE TRIGGER outdate_search AFTER UPDATE OF text, media_name ON messages
WHEN old.expires_at IS NULL
    AND old.id <= (SELECT value FROM variables WHERE name = 'search_indexed')
BEGIN
    REPLACE INTO variables VALUES ('search_outdated', 1);
END;

-- Reminders and jobs. People cancel them by number, so a number is never used twice.
CREATE TABLE reminders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL REFERENCES chats,
    text TEXT NOT NULL,
    taint TEXT,
    start TEXT NOT NULL, -- The wall time that repeats count from: YYYY-MM-DDTHH:MM.
    repeat TEXT,
    zone TEXT NOT NULL,  -- In which due_at was worked out.
    due_at INTEGER NOT NULL,
    fired_at INTEGER,
    state TEXT NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'done', 'cancelled')),
    set_in_turn INTEGER,
    cancelled_in_turn INTEGER,
    permissions TEXT, -- Only a job has them: JSON steps, as in turns.plan.
    job_turn INTEGER, -- Its latest turn.
    watch_url TEXT,
    watch_text TEXT,  -- What the page said last time.
    watch_before TEXT, -- And before its latest change.
    is_failing INTEGER NOT NULL DEFAULT 0, -- Its turn before the latest failed on a change.
    is_page_down INTEGER NOT NULL DEFAULT 0 -- And the owner has been told so.
) STRICT;
CREATE INDEX reminders_pending ON reminders (due_at) WHERE state = 'pending';
