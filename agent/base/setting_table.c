#include "base/setting_table.h"

#include "base/file.h"
#include "base/phone.h"
#include "base/secret.h"
#include "base/settings.h"
#include "base/text.h"

#include <stddef.h>
#include <string.h>

#define NORMALIZER(name) static char *name(G_GNUC_UNUSED const Setting *setting, const char *value)

static char *if_matches(const char *pattern, const char *value)
{
    return g_regex_match_simple(pattern, value, 0, 0) ? g_strdup(value) : NULL;
}

NORMALIZER(any_text)
{
    return g_strdup(value);
}

NORMALIZER(token)
{
    return if_matches("^[!-~]+$", value);
}

NORMALIZER(bot_token)
{
    return if_matches("^[0-9]+:[A-Za-z0-9_-]+$", value);
}

NORMALIZER(digits)
{
    return if_matches("^[0-9]+$", value);
}

NORMALIZER(path)
{
    return file_expand_tilde(value);
}

NORMALIZER(absolute_path)
{
    return *value == '/' || g_str_has_prefix(value, "~/") ? path(setting, value) : NULL;
}

NORMALIZER(url)
{
    char *result = if_matches("^(?i:https?)://[^/\\s]+\\S*$", value);
    if (result && g_str_has_suffix(result, "/"))
        result[strlen(result) - 1] = '\0';
    return result;
}

static char *server_url(const char *protocol, const char *value)
{
    /* Providers give a host and a port. These ports begin in the clear, and switch to TLS. */
    const char *scheme = g_regex_match_simple(":(25|143|587)$", value, 0, 0) ? "://" : "s://";
    g_autofree char *whole =
        strstr(value, "://") ? g_strdup(value) : g_strconcat(protocol, scheme, value, NULL);
    g_autofree char *lower = g_ascii_strdown(whole, -1);
    g_autofree char *pattern =
        g_strconcat("^", protocol, "s?://(\\[[0-9a-f:.]+\\]|[a-z0-9.-]+)(:[0-9]{1,5})?$", NULL);
    if (g_str_has_suffix(lower, "/"))
        lower[strlen(lower) - 1] = '\0';
    return if_matches(pattern, lower);
}

NORMALIZER(imap_url)
{
    return server_url("imap", value);
}

NORMALIZER(smtp_url)
{
    return server_url("smtp", value);
}

/* Whoever has the link to a private calendar can read it. */
NORMALIZER(calendar_url)
{
    if (g_regex_match_simple("^webcal|\\?|\\.ics$", value, G_REGEX_CASELESS, 0))
        secret_register(value);
    return if_matches("^(?i:https?|webcals?)://[^/\\s]+\\S*$", value);
}

NORMALIZER(mail_address)
{
    return if_matches("^(?:[^<>@,;]*<(?1)>|([^\\s<>@,;\"]+@[^\\s<>@,;.]+\\.[^\\s<>@,;]+))$", value);
}

NORMALIZER(whole_number)
{
    return g_ascii_string_to_signed(value, 10, setting->min, setting->max, NULL, NULL)
               ? g_strdup(value)
               : NULL;
}

NORMALIZER(temperature)
{
    char *end = NULL;
    g_autofree char *pointed = g_strdelimit(g_strdup(value), ",", '.');
    double number = g_ascii_strtod(pointed, &end);
    return !*end && number >= 0 && number <= 2 ? g_steal_pointer(&pointed) : NULL;
}

NORMALIZER(choice)
{
    g_auto(GStrv) choices = g_strsplit(setting->choices, ", ", -1);
    g_autofree char *lower = g_ascii_strdown(value, -1);
    return settings_lists(choices, lower) ? g_steal_pointer(&lower) : NULL;
}

/* Other programs put their own patterns in DEBUG, so no value is wrong. */
NORMALIZER(switch_state)
{
    return g_strdup(text_is_yes(value) ? "1" : "0");
}

NORMALIZER(zone)
{
    g_autoptr(GTimeZone) known = g_time_zone_new_identifier(value);
    /* GLib also reads "UTC+2" as a POSIX rule, which means two hours behind. */
    return known ? if_matches("^(UTC|[A-Za-z]+/[A-Za-z0-9_/+-]+)$", value) : NULL;
}

NORMALIZER(time_of_day)
{
    g_autofree char *padded = g_strconcat(strlen(value) == 4 ? "0" : "", value, NULL);
    return if_matches("^([01][0-9]|2[0-3]):[0-5][0-9]$", padded);
}

NORMALIZER(phone)
{
    return phone_key(value);
}

NORMALIZER(group)
{
    g_autofree char *id = g_strconcat(value, strchr(value, '@') ? "" : "@g.us", NULL);
    return if_matches("^[0-9]{5,}(-[0-9]+)?@g\\.us$", id);
}

NORMALIZER(telegram_id)
{
    bool has_prefix = g_ascii_strncasecmp(value, "telegram:", strlen("telegram:")) == 0;
    g_autofree char *key =
        g_strconcat("telegram:", has_prefix ? strchr(value, ':') + 1 : value, NULL);
    return if_matches("^telegram:-?[1-9][0-9]{0,15}$", key);
}

NORMALIZER(cloud_person)
{
    char *scoped_id = if_matches("^[A-Z]{2}\\.[A-Za-z0-9]{1,128}$", value);
    return scoped_id ? scoped_id : phone_key(value);
}

NORMALIZER(person)
{
    return strchr(value, ':') ? telegram_id(setting, value) : cloud_person(setting, value);
}

NORMALIZER(named_person)
{
    g_auto(GStrv) halves = g_strsplit(value, "=", 2);
    if (g_strv_length(halves) < 2)
        return NULL;
    g_autofree char *key = person(setting, g_strstrip(halves[1]));
    g_autofree char *name = text_one_line(halves[0], 100);
    return key && *name ? g_strconcat(name, "=", key, NULL) : NULL;
}

NORMALIZER(chat)
{
    if (*value == '-')
        return telegram_id(setting, value);
    return g_str_has_suffix(value, "@g.us") ? group(setting, value) : person(setting, value);
}

NORMALIZER(host_and_port)
{
    g_autofree char *lower = g_ascii_strdown(value, -1);
    return if_matches("^(\\[[0-9a-f:.]+\\]|[a-z0-9._-]+):[0-9]{1,5}$", lower);
}

GHashTable *setting_budget_defaults(void)
{
    static GHashTable *defaults;
    if (!defaults) {
        defaults = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_insert(defaults, "model", GINT_TO_POINTER(1000));
        g_hash_table_insert(defaults, "guest", GINT_TO_POINTER(100));
    }
    return defaults;
}

NORMALIZER(budget)
{
    g_autoptr(GString) tight = g_string_new(value);
    g_string_replace(tight, " ", "", 0);
    g_autofree char *name = g_strndup(tight->str, strcspn(tight->str, "="));
    return g_hash_table_contains(setting_budget_defaults(), name)
               ? if_matches("^\\w+=[0-9]{1,9}$", tight->str)
               : NULL;
}

static const SettingType TEXT = {STORED_AS_TEXT, "text", any_text};
static const SettingType PATH = {STORED_AS_TEXT, "a path", path};
static const SettingType URL = {STORED_AS_TEXT, "an http:// or https:// address", url};
static const SettingType IMAP = {STORED_AS_TEXT, "a server such as imaps://imap.example.org",
                                 imap_url};
static const SettingType SMTP = {STORED_AS_TEXT, "a server such as smtps://smtp.example.org",
                                 smtp_url};
static const SettingType MAILBOX = {STORED_AS_TEXT, "an address such as marta@example.org",
                                    mail_address};
static const SettingType CONTACT = {STORED_AS_TEXT, "an e-mail address or a URL", token};
static const SettingType DIGITS = {STORED_AS_TEXT, "digits", digits};
static const SettingType CHOICE = {STORED_AS_TEXT, "one of", choice};
static const SettingType TEMPERATURE = {STORED_AS_TEXT, "a number from 0 to 2", temperature};
static const SettingType ZONE = {STORED_AS_TEXT, "a time zone such as Europe/Lisbon", zone};
static const SettingType TIME = {STORED_AS_TEXT, "a 24-hour time such as 08:00", time_of_day};
static const SettingType SECRET = {STORED_AS_SECRET, "a key without spaces", token};
static const SettingType PHRASE = {STORED_AS_SECRET, "text", any_text};
static const SettingType BOT_TOKEN = {STORED_AS_SECRET, "a token such as 123456:ABC-def",
                                      bot_token};
static const SettingType NUMBER = {STORED_AS_INT, "a whole number", whole_number};
static const SettingType SWITCH = {STORED_AS_BOOL, "1 or 0", switch_state};
static const SettingType PHONES = {
    STORED_AS_LIST, "phone numbers with their country code, separated by commas", phone};
static const SettingType GROUPS = {STORED_AS_LIST, "group ids such as 120363000000000001@g.us",
                                   group};
static const SettingType TELEGRAM_IDS = {STORED_AS_LIST, "numeric Telegram ids", telegram_id};
static const SettingType CLOUD_PEOPLE = {
    STORED_AS_LIST, "phone numbers with their country code, or scoped ids", cloud_person};
static const SettingType PEOPLE = {
    STORED_AS_LIST, "phone numbers with their country code or telegram:ID, separated by commas",
    person};
static const SettingType NAMES = {
    STORED_AS_LIST, "entries such as Marta=+15550100001 or Marta=telegram:ID", named_person};
static const SettingType CHATS = {STORED_AS_LIST, "phone numbers, …@g.us or telegram:ID", chat};
static const SettingType CALENDARS = {
    STORED_AS_LIST, "https:// or webcal:// addresses, separated by commas", calendar_url};
static const SettingType HOSTS = {STORED_AS_LIST, "entries such as nas.local:8080", host_and_port};
static const SettingType PATHS = {STORED_AS_LIST, "absolute paths", absolute_path};
static const SettingType BUDGETS = {STORED_AS_LIST,
                                    "entries as in model=500, for model, guest or a tool", budget};

#define AT(field) offsetof(Settings, field)

const Setting setting_table[] = {
    {"OWNERS", AT(owners), &PEOPLE, "",
     "Who gives orders and sees private data: phone numbers and telegram:ID. Allow them below too.",
     .section = "People"},
    {"OWNER_NAMES", AT(owner_names), &NAMES, "",
     "Which owners are one person, if their profile names differ: Ana=NUMBER, Ana=telegram:ID."},
    {"AUTHORIZED_NUMBERS", AT(authorized_numbers), &PHONES, "",
     "Who may write on WhatsApp Web, with country codes. An empty list admits nobody."},
    {"AUTHORIZED_GROUPS", AT(authorized_groups), &GROUPS, "",
     "WhatsApp groups to read. `cronclaw auth` lists their ids."},
    {"GROUP_REPLIES", AT(group_replies), &CHOICE, "auto",
     "auto: the model decides; mention: only when mentioned or replied to; never.",
     .choices = "auto, mention, never"},
    {"LISTEN_ONLY", AT(listen_only), &CHATS, "",
     "Allowed chats that are read, for search and digests, but never written to."},
    {"MAX_REPLIES_PER_HOUR", AT(max_replies_per_hour), &NUMBER, "30",
     "Turns an hour in one guest chat, so that two bots cannot loop. An owner gets four times as "
     "many.",
     1, 1000000},

    {"ENGINE", AT(engine), &CHOICE, "claude",
     "claude: the claude CLI; openai: any OpenAI-compatible server.", .choices = "claude, openai",
     .section = "Model"},
    {"CLAUDE_BIN", AT(claude_bin), &PATH, "claude", "The claude CLI. Cron needs its full path."},
    {"CLAUDE_MODEL", AT(claude_model), &TEXT, "", "Such as sonnet. Empty leaves it to the CLI."},
    {"CLAUDE_TIMEOUT_MS", AT(claude_timeout_ms), &NUMBER, "180000",
     "The longest that the CLI may take over one step.", 100, 3600000},
    {"LLM_BASE_URL", AT(llm_base_url), &URL, "http://localhost:11434/v1",
     "The OpenAI-compatible server: Ollama, llama.cpp, OpenAI, Groq or OpenRouter."},
    {"LLM_MODEL", AT(llm_model), &TEXT, "qwen2.5:7b", "The model on that server."},
    {"OPENAI_API_KEY", AT(openai_api_key), &SECRET, "", "Its key, if it needs one."},
    {"LLM_TEMPERATURE", AT(llm_temperature), &TEMPERATURE, "", "Empty leaves it to the server."},
    {"LLM_TIMEOUT_MS", AT(llm_timeout_ms), &NUMBER, "300000",
     "The longest that the server may take over one request.", 100, 3600000},
    {"CONTEXT_TOKENS", AT(context_tokens), &NUMBER, "",
     "That model's context window. Empty asks the server.", 2048, 10000000},
    {"REPLY_TOKENS", AT(reply_tokens), &NUMBER, "",
     "The part of the window kept for a reply and its reasoning. Empty follows the window.", 16,
     1000000},
    {"FALLBACK_MODEL", AT(fallback_model), &TEXT, "",
     "Answers during a cap or an outage, such as haiku, claude:sonnet or openai:qwen2.5:7b."},
    {"MAX_HISTORY_MESSAGES", AT(max_history_messages), &NUMBER, "1000",
     "The most earlier messages that are shown whole. Older ones are summarised.", 0, 1000},
    {"TRANSCRIBE_COMMAND", AT(transcribe_command), &TEXT, "",
     "For voice notes: a command that prints the words in an audio file, whose path replaces {}."},
    {"TRANSCRIBE_URL", AT(transcribe_url), &URL, "",
     "Or a server with /audio/transcriptions, such as http://localhost:8080/v1."},
    {"TRANSCRIBE_MODEL", AT(transcribe_model), &TEXT, "gpt-transcribe",
     "The model on that server."},

    {"CHROMIUM_BIN", AT(chromium_bin), &PATH, "",
     "Empty finds chromium-headless-shell, chromium or Chrome.", .section = "WhatsApp Web"},
    {"WHATSAPP_WEB_URL", AT(whatsapp_web_url), &URL, "https://web.whatsapp.com",
     "The page to open."},
    {"WHATSAPP_UPKEEP_SECONDS", AT(whatsapp_upkeep_seconds), &NUMBER, "30",
     "How long the page stays open to renew its keys, after linking and once an hour.", 0, 600},

    {"TELEGRAM_BOT_TOKEN", AT(telegram_bot_token), &BOT_TOKEN, "", "From @BotFather.",
     .section = "Telegram"},
    {"TELEGRAM_ALLOWED_USERS", AT(telegram_allowed_users), &TELEGRAM_IDS, "",
     "Numeric ids of who may write."},
    {"TELEGRAM_ALLOWED_GROUPS", AT(telegram_allowed_groups), &TELEGRAM_IDS, "",
     "Numeric ids of groups to read; they are negative."},
    {"TELEGRAM_API_URL", AT(telegram_api_url), &URL, "https://api.telegram.org", "The Bot API."},

    {"WHATSAPP_TOKEN", AT(whatsapp_token), &SECRET, "", "The access token.",
     .section = "WhatsApp Cloud API"},
    {"WHATSAPP_PHONE_NUMBER_ID", AT(whatsapp_phone_number_id), &DIGITS, "",
     "The id of the business number, not the number itself."},
    {"WHATSAPP_APP_SECRET", AT(whatsapp_app_secret), &SECRET, "",
     "Signs webhooks. The listener does not start without it."},
    {"WHATSAPP_VERIFY_TOKEN", AT(whatsapp_verify_token), &PHRASE, "",
     "Any text; give Meta the same when you register the webhook."},
    {"WHATSAPP_ALLOWED_NUMBERS", AT(whatsapp_allowed_numbers), &CLOUD_PEOPLE, "",
     "Who may write: phone numbers or business-scoped ids."},
    {"WHATSAPP_API_URL", AT(whatsapp_api_url), &URL, "https://graph.facebook.com/v26.0",
     "The Graph API, with its version."},
    {"WEBHOOK_PORT", AT(webhook_port), &NUMBER, "8788",
     "The loopback port on which `serve` takes webhooks.", 1, 65535},

    {"MAIL_ADDRESS", AT(mail_address), &MAILBOX, "",
     "Your address, such as Marta Silva <marta@example.org>.", .section = "Mail"},
    {"IMAP_URL", AT(imap_url), &IMAP, "",
     "The server that holds your mail: imaps://host, or imap://host for STARTTLS."},
    {"SMTP_URL", AT(smtp_url), &SMTP, "",
     "The server that sends it: smtps://host, or smtp://host:587. Empty sends no mail."},
    {"MAIL_USER", AT(mail_user), &TEXT, "", "The login name, if it is not the address."},
    {"MAIL_PASSWORD", AT(mail_password), &PHRASE, "", "Usually an app password."},
    {"MAIL_TOKEN_COMMAND", AT(mail_token_command), &TEXT, "",
     "Or a command that prints an OAuth access token."},

    {"CALENDARS", AT(calendars), &CALENDARS, "",
     "A CalDAV server such as https://caldav.icloud.com, and any read-only .ics links.",
     .section = "Calendar"},
    {"CALENDAR_USER", AT(calendar_user), &TEXT, "", "The login name on that server."},
    {"CALENDAR_PASSWORD", AT(calendar_password), &PHRASE, "", "Usually an app password."},
    {"CALENDAR_TOKEN_COMMAND", AT(calendar_token_command), &TEXT, "",
     "Or a command that prints an OAuth access token."},
    {"SSL_CERT_FILE", AT(ssl_cert_file), &PATH, "",
     "Certificates to trust for mail and calendars, in place of the system's."},

    {"LINGER_SECONDS", AT(linger_seconds), &NUMBER, "60",
     "How long a poll keeps listening after activity.", 0, 3600, .section = "Pace"},
    {"GATHER_MS", AT(gather_ms), &NUMBER, "800",
     "How long to wait for a further message before answering.", 0, 60000},
    {"MAX_PARALLEL_TURNS", AT(max_parallel_turns), &NUMBER, "3", "Chats answered at once.", 1, 32},

    {"AUTO_APPROVE", AT(auto_approve), &CHOICE, "undoable",
     "What runs unasked. undoable: what you asked for and can undo; low: only reading.",
     .choices = "undoable, low, medium", .section = "Safety"},
    {"MEMORY_SAVE", AT(memory_save), &CHOICE, "auto",
     "auto: save a new fact at once, with a receipt; ask: confirm each.", .choices = "ask, auto"},
    {"FETCH_ALLOW_HOSTS", AT(fetch_allow_hosts), &HOSTS, "",
     "Private host:port entries that web_fetch may reach for an owner."},
    {"SEARCH_URL", AT(search_url), &URL, "", "A SearXNG server for web_search."},
    {"SEARCH_KEY", AT(search_key), &SECRET, "", "Or a key of Brave Search or Tavily."},
    {"WIKIMEDIA_CONTACT", AT(wikimedia_contact), &CONTACT, "",
     "An e-mail address or URL of yours for Wikipedia, which limits clients that give none."},
    {"SHELL_READ_PATHS", AT(shell_read_paths), &PATHS, "",
     "More folders that shell commands may read."},
    {"SHELL_TIMEOUT_SECONDS", AT(shell_timeout_seconds), &NUMBER, "60",
     "How long a shell command may run.", 1, 240},
    {"DAILY_BUDGETS", AT(daily_budgets), &BUDGETS, "",
     "Calls a day, as model=500,guest=100 (for each guest chat) or TOOL=N. /status shows them."},

    {"TIMEZONE", AT(timezone), &ZONE, "", "Such as Europe/Lisbon. Empty uses the machine's.",
     .section = "Other"},
    {"BRIEFING_TIME", AT(briefing_time), &TIME, "",
     "When to send a daily briefing, such as 08:00."},
    {"DASHBOARD_PORT", AT(dashboard_port), &NUMBER, "8787",
     "The dashboard's loopback port; 0 takes any free one.", 0, 65535},
    {"HEALTHCHECK_URL", AT(healthcheck_url), &URL, "",
     "Fetched after each healthy run, so that a monitor notices a dead cron."},
    {"RETENTION_DAYS", AT(retention_days), &NUMBER, "30",
     "How long media, recordings and undo history are kept.", 1, 36500},
    {"LOG_LEVEL", AT(log_level), &CHOICE, "info", "debug, info, warn or error.",
     .choices = "debug, info, warn, error"},
    {"DEBUG", AT(debug), &SWITCH, "0", "1 is short for LOG_LEVEL=debug."},
    {0},
};

const Setting *setting_named(const char *name)
{
    const Setting *setting = setting_table;
    while (setting->name && !text_is(setting->name, name))
        setting++;
    return setting->name ? setting : NULL;
}
