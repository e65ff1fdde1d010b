-- A checkpoint is one call's changes to the workspace, and each of those is undone by itself. A mode
-- is stat()'s, and 0 means absent. A content is a blob of checkpoints.git, empty for a folder or
-- nothing, or begins with '?' for what could not be kept.
ALTER TABLE changes ADD COLUMN is_undone INTEGER NOT NULL DEFAULT 0;
-- When each version was last written, in nanoseconds; 0 is unknown.
ALTER TABLE changes ADD COLUMN old_time INTEGER NOT NULL DEFAULT 0;
ALTER TABLE changes ADD COLUMN new_time INTEGER NOT NULL DEFAULT 0;
UPDATE changes SET is_undone = 1
    WHERE checkpoint_id IN (SELECT id FROM checkpoints WHERE state = 'undone');
DELETE FROM checkpoints WHERE state = 'open';
ALTER TABLE checkpoints DROP COLUMN state;
DROP TABLE workspace_entries;
DELETE FROM variables WHERE name = 'checkpoint_file';

-- Changes that are decided, but may not all have been made: see workspace/journal.h.
CREATE TABLE pending_changes (
    path TEXT PRIMARY KEY,
    old_mode INTEGER NOT NULL,
    old_stamp TEXT,
    new_mode INTEGER NOT NULL,
    source TEXT,
    new_time INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- It takes the place of guest_notes, whose rows move there with the next turn.
CREATE TABLE guest_folders (
    chat_id INTEGER PRIMARY KEY REFERENCES chats,
    path TEXT NOT NULL UNIQUE -- In the workspace.
) STRICT;

-- The turns that /undo was tried on. Those of which nothing is left are in undone_turns too.
CREATE TABLE undo_tries (
    turn_id INTEGER PRIMARY KEY REFERENCES turns ON DELETE CASCADE,
    position INTEGER NOT NULL -- /redo takes the highest; 0 while nothing was taken back.
) STRICT;
