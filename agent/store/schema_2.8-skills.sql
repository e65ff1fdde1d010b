-- Earlier consents were given while guests had no skills.
ALTER TABLE skill_consents ADD COLUMN covers_guests INTEGER NOT NULL DEFAULT 0;

-- Skills that the model worded after it had read outside text.
CREATE TABLE skill_taints (name TEXT PRIMARY KEY, taint TEXT NOT NULL) STRICT, WITHOUT ROWID;

CREATE TABLE mcp_servers (
    name TEXT PRIMARY KEY,
    hash TEXT NOT NULL, -- Of its entry in .mcp.json.
    problem TEXT,
    checked_at INTEGER NOT NULL,
    tool_count INTEGER NOT NULL,
    has_handshake INTEGER NOT NULL,
    tools TEXT -- JSON. Last, so that reading the health does not read past it.
) STRICT;
DELETE FROM variables WHERE name GLOB 'mcp.*';

-- Each chat's last call to a server.
CREATE TABLE mcp_uses (chat_id INTEGER PRIMARY KEY, at INTEGER NOT NULL) STRICT;
