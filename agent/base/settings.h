/* The settings. Later wins: default, .env, environment, flag. */
#pragma once

#include "base/error.h"
#include "base/log.h"

/* Text is NULL when unset. Lists are never NULL. People and groups are held as chat keys: the
 * digits of phone_key(), "…@g.us", "telegram:ID", or a Cloud API scoped id such as "BR.1a2b". */
typedef struct {
    char *home;  /* Holds .env, contacts.md, soul/ and state/. */
    char *state; /* The state folder. */

    GStrv owners, owner_names, authorized_numbers, authorized_groups, listen_only;
    char *group_replies;
    int max_replies_per_hour;

    char *engine, *claude_bin, *claude_model, *llm_base_url, *llm_model, *openai_api_key;
    char *llm_temperature, *fallback_model;
    int claude_timeout_ms, llm_timeout_ms, context_tokens, reply_tokens, max_history_messages;
    char *transcribe_command, *transcribe_url, *transcribe_model;

    char *chromium_bin, *whatsapp_web_url;
    int whatsapp_upkeep_seconds;

    char *telegram_bot_token, *telegram_api_url;
    GStrv telegram_allowed_users, telegram_allowed_groups;

    char *whatsapp_token, *whatsapp_phone_number_id, *whatsapp_app_secret, *whatsapp_verify_token;
    char *whatsapp_api_url;
    GStrv whatsapp_allowed_numbers;
    int webhook_port;

    char *mail_address, *imap_url, *smtp_url, *mail_user, *mail_password, *mail_token_command;
    GStrv calendars;
    char *calendar_user, *calendar_password, *calendar_token_command;
    char *ssl_cert_file;

    int linger_seconds, gather_ms, max_parallel_turns;

    char *auto_approve, *memory_save;
    GStrv fetch_allow_hosts, shell_read_paths, daily_budgets;
    int shell_timeout_seconds;
    char *search_url, *search_key, *wikimedia_contact;

    char *timezone, *briefing_time, *healthcheck_url, *log_level;
    int dashboard_port, retention_days;
    bool debug;

    char *text;            /* Of .env. */
    GHashTable *variables; /* All of .env and the environment: see settings_variable(). */
} Settings;

/* What a home consists of, all of it private. Ends with .env, which makes a folder a home, and
 * NULL. */
extern const char *const home_entries[];
/* The variables that sign the claude CLI in. Ends with NULL. */
extern const char *const claude_credentials[];

/* $CRONCLAW_HOME, else the XDG data folder. */
char *settings_find_home(void);

/* A flag overrides a setting by g_setenv() before this, so that turns see it too.
 * A wrong setting is an ERROR_USAGE. */
Settings *settings_load(const char *home, GError **error);
/* The same, with this text as .env. */
Settings *settings_parse(const char *home, const char *text, GError **error);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* Checks one value as settings_load() would. */
bool settings_check(const char *name, const char *value, GError **error);

/* Any variable of .env or the environment, such as those meant for the claude CLI or an MCP
 * server. NULL when unset or empty. */
const char *settings_variable(const Settings *settings, const char *name);

/* Before any are loaded: lets DAILY_BUDGETS name a tool, and gives its default (-1 for none). */
void settings_declare_budget(const char *name, int limit);
/* The day's limit for a tool, "model" or "guest"; -1 when there is none. */
int settings_budget(const Settings *settings, const char *name);

LogLevel settings_log_level(const Settings *settings);
bool settings_lists(GStrv list, const char *item);
char *settings_home_path(const Settings *settings, const char *relative);
char *settings_state_path(const Settings *settings, const char *relative);

/* The text of .env.example. */
char *settings_example(void);
