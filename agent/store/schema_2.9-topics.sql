-- The topic of a chat that has them, in which a message stands or a reminder was set.
ALTER TABLE messages ADD COLUMN topic TEXT;
ALTER TABLE reminders ADD COLUMN topic TEXT;
-- Shared by the files that were sent together.
ALTER TABLE messages ADD COLUMN album TEXT;

-- Format 1 kept the topic at the end of the message's id.
UPDATE messages
SET topic = substr(external_id, instr(external_id, '/') + 1),
    external_id = substr(external_id, 1, instr(external_id, '/') - 1)
WHERE chat_id IN (SELECT id FROM chats WHERE channel = 'telegram' AND is_group)
    AND instr(external_id, '/');
