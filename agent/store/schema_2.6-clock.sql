-- Stretches of time in which no run saw the clock: the machine was off, or the clock jumped.
CREATE TABLE leaps (from_at INTEGER NOT NULL, to_at INTEGER PRIMARY KEY) STRICT;
