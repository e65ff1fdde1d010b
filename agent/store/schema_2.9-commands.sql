-- The message of a chat command that made a change without the model. It has a turn for /undo.
ALTER TABLE turns ADD COLUMN command_id INTEGER;
