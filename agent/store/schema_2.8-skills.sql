-- Skills that the model worded after it had read outside text.
CREATE TABLE skill_taints (name TEXT PRIMARY KEY, taint TEXT NOT NULL) STRICT, WITHOUT ROWID;
