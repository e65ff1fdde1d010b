-- A conversation in the order in which requests have shown it, which therefore only grows at its
-- end. Each row is a message or a call. The epoch is the chat's history_from, which /new moves.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL,
    epoch INTEGER NOT NULL,
    message_id INTEGER UNIQUE,
    call_id INTEGER UNIQUE
) STRICT;
CREATE INDEX entries_of_chat ON entries (chat_id, epoch, id);

-- Each stands for the entries up to through_id. Older ones are kept to fall back on after an erasure.
CREATE TABLE summaries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL,
    epoch INTEGER NOT NULL,
    is_guest INTEGER NOT NULL,
    through_id INTEGER NOT NULL,
    text TEXT NOT NULL,
    taint TEXT
) STRICT;
CREATE INDEX summaries_of_chat ON summaries (chat_id, epoch, through_id);

CREATE INDEX shown_by_call ON shown (call_id);

ALTER TABLE pieces ADD COLUMN call_id INTEGER;
ALTER TABLE pieces ADD COLUMN summary_id INTEGER;
CREATE INDEX pieces_of_call ON pieces (call_id) WHERE call_id IS NOT NULL;
CREATE INDEX pieces_of_summary ON pieces (summary_id) WHERE summary_id IS NOT NULL;

CREATE TRIGGER erase_summary_copies AFTER DELETE ON summaries
BEGIN
    UPDATE pieces SET text = '[deleted summary]' || char(10), hash = NULL WHERE summary_id = old.id;
END;

-- The calls of a message's turn are made of its words, so they leave the conversation with it.
CREATE TRIGGER erase_from_conversation AFTER UPDATE OF kind ON messages WHEN new.kind = 'deleted'
BEGIN
    DELETE FROM summaries WHERE (chat_id, epoch) = (
            SELECT chat_id, epoch FROM entries WHERE message_id = new.id)
        AND through_id >= (SELECT min(id) FROM entries WHERE message_id = new.id
            OR call_id IN (SELECT id FROM calls WHERE turn_id = new.turn_id));
    DELETE FROM entries WHERE call_id IN (SELECT id FROM calls WHERE turn_id = new.turn_id);
    UPDATE pieces SET text = '[deleted result]' || char(10), hash = NULL WHERE call_id IN (
        SELECT call_id FROM shown WHERE message_id = new.id
        UNION SELECT id FROM calls WHERE turn_id = new.turn_id);
END;

-- A reply keeps only the words that it quotes, which may be a part or be cut short.
CREATE INDEX messages_quoting ON messages (chat_id, id) WHERE quoted IS NOT NULL;
CREATE TRIGGER erase_quotes AFTER UPDATE OF kind ON messages
WHEN new.kind = 'deleted' AND old.text <> ''
BEGIN
    UPDATE messages SET quoted = NULL
        WHERE chat_id = new.chat_id AND id > new.id AND quoted IS NOT NULL
            AND (instr(old.text, rtrim(quoted, '…')) OR (length(old.text) > 8 AND instr(quoted, old.text)));
END;

CREATE TRIGGER erase_quote_copies AFTER UPDATE OF quoted ON messages
WHEN old.quoted IS NOT NULL AND new.quoted IS NULL AND new.kind <> 'deleted'
BEGIN
    UPDATE pieces SET text = '[a reply to a deleted message]' || char(10), hash = NULL
        WHERE message_id = new.id;
END;

CREATE TRIGGER outdate_summaries AFTER UPDATE OF text, quoted ON messages
WHEN old.text <> new.text OR old.quoted IS NOT new.quoted
BEGIN
    DELETE FROM summaries WHERE (chat_id, epoch) = (
            SELECT chat_id, epoch FROM entries WHERE message_id = new.id)
        AND through_id >= (SELECT id FROM entries WHERE message_id = new.id);
END;

-- A purpose may now also be 'fold'.
ALTER TABLE invocations RENAME COLUMN purpose TO checked_purpose;
ALTER TABLE invocations ADD COLUMN purpose TEXT NOT NULL DEFAULT 'answer';
UPDATE invocations SET purpose = checked_purpose WHERE checked_purpose <> 'answer';
ALTER TABLE invocations DROP COLUMN checked_purpose;

-- Cached tokens are a part of the input. A cost is in millionths of a dollar, and the whole of an
-- invocation's stands at its last step.
ALTER TABLE steps ADD COLUMN cached_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE steps ADD COLUMN cost_micros INTEGER NOT NULL DEFAULT 0;
ALTER TABLE activity ADD COLUMN cached_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE activity ADD COLUMN cost_micros INTEGER NOT NULL DEFAULT 0;

DROP TRIGGER count_tokens;
CREATE TRIGGER count_tokens AFTER INSERT ON steps
BEGIN
    INSERT INTO activity (quarter, input_tokens, cached_tokens, output_tokens)
        VALUES (new.at / 900000, new.input_tokens, new.cached_tokens, new.output_tokens)
        ON CONFLICT DO UPDATE SET input_tokens = input_tokens + excluded.input_tokens,
            cached_tokens = cached_tokens + excluded.cached_tokens,
            output_tokens = output_tokens + excluded.output_tokens;
END;

CREATE TRIGGER count_cost AFTER UPDATE OF cost_micros ON steps
BEGIN
    UPDATE activity SET cost_micros = cost_micros + new.cost_micros - old.cost_micros
        WHERE quarter = new.at / 900000;
END;
