-- A run is one `poll` or `serve`. One request to an engine, with all its steps, is an invocation.
ALTER TABLE runs RENAME TO invocations;
ALTER TABLE steps RENAME COLUMN run_id TO invocation_id;
ALTER TABLE calls RENAME COLUMN run_id TO invocation_id;
