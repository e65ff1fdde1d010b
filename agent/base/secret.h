/* Keeps keys and tokens out of logs, errors and records. */
#pragma once

/* Adds a value to hide. */
void secret_register(const char *value);
/* Adds the value (which may be NULL) of a variable or header if its name or its look says that it
 * is a key, and not a place or a setting that results should show. */
void secret_register_variable(const char *name, const char *value);

/* A copy without the registered values: for what the model reads. */
char *secret_hide(const char *text);
/* A copy without the registered values, or anything shaped like a key or password. */
char *secret_redact(const char *text);
