-- What /undo needs to know of a call, so that it compares no tool's name.
ALTER TABLE calls ADD is_undoable INTEGER NOT NULL DEFAULT 0;
ALTER TABLE calls ADD goes_out INTEGER NOT NULL DEFAULT 0;
ALTER TABLE calls ADD receipt TEXT;
UPDATE calls SET is_undoable = 1
    WHERE tool IN ('remember', 'set_reminder', 'cancel_reminder', 'schedule_job');
UPDATE calls SET goes_out = 1
    WHERE tool IN ('web_fetch', 'send_message', 'send_file') OR tool GLOB '*__*'
        OR (tool = 'run_shell' AND reasons LIKE '%network%');
CREATE INDEX calls_with_links ON calls (at) WHERE links IS NOT NULL;
