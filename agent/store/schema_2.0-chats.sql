-- The one chat of whoever sits at this machine.
ALTER TABLE chats ADD is_local INTEGER NOT NULL DEFAULT 0;
UPDATE chats SET is_local = 1 WHERE channel = 'terminal';

-- What people read: the name, and until that is known "+15550100001" or "Telegram user 7000000001".
ALTER TABLE chats ADD label TEXT AS (CASE
    WHEN name <> '' THEN name
    WHEN key GLOB '*:*' THEN upper(substr(key, 1, 1))
        || replace(substr(key, 2), ':', iif(is_group, ' group ', ' user '))
    WHEN is_group THEN 'group ' || key
    WHEN key GLOB '[0-9]*' THEN '+' || key
    ELSE key END);
