/* The Telegram channel.
 *
 * Telegram keeps an update until a later request confirms it, and we confirm only what is stored.
 * So no cursor has to outlive a run: what comes again after a crash is known by its id. */
#include "channels/telegram/telegram.h"
#include "base/live_settings.h"
#include "base/log.h"
#include "base/text.h"
#include "store/variables.h"

#include <inttypes.h>

#define LONG_POLL_S 50
#define MAX_HELP_BYTES 256
#define VARIABLE_NOT_BEFORE "telegram.not_before"
#define VARIABLE_MENU "telegram.menu"

typedef struct {
    Channel channel;
    int64_t offset; /* Confirms the last batch; 0 once that is done. */
    char *bot_name; /* Asked for when a group first speaks. */
    bool has_tried_menu;
} Telegram;

extern const ChannelOps telegram_channel;
static cJSON *menu;

static void offer_command(const char *name, const char *help)
{
    if (!menu) {
        menu = cJSON_CreateObject();
        cJSON_AddArrayToObject(menu, "commands");
    }
    g_autofree char *description = text_one_line(help, MAX_HELP_BYTES);
    cJSON *command = json_append_object(menu->child);
    json_add_text(command, "command", name);
    json_add_text(command, "description", description);
}

static void update_menu(Telegram *self, GCancellable *cancel)
{
    if (!menu || self->has_tried_menu)
        return;
    self->has_tried_menu = true;
    g_autofree char *json = json_print(menu);
    g_autofree char *version = g_strdup_printf(
        "%" PRId64 ":%u", telegram_bot_id(self->channel.settings), g_str_hash(json));
    g_autofree char *known = variable_text(self->channel.db, VARIABLE_MENU);
    if (text_is(known, version))
        return;
    g_autoptr(GError) error = NULL;
    g_auto(WebAnswer) answer = telegram_call(self->channel.settings, "setMyCommands",
                                             (HttpRequest){.json = menu, .cancel = cancel}, &error);
    if (answer.result)
        variable_set_text(self->channel.db, VARIABLE_MENU, version);
    else
        log_debug("  cannot set the Telegram menu: %s", error->message);
}

static bool lists(const Settings *settings, GStrv *people, GStrv *groups)
{
    *people = settings->telegram_allowed_users;
    *groups = settings->telegram_allowed_groups;
    return settings->telegram_bot_token;
}

static const char *list_for(const char *key)
{
    if (!g_str_has_prefix(key, "telegram:"))
        return NULL;
    return g_str_has_prefix(key, "telegram:-") ? "TELEGRAM_ALLOWED_GROUPS"
                                               : "TELEGRAM_ALLOWED_USERS";
}

static GStrv format(const char *markdown, bool has_attachment)
{
    return web_api_format(markdown, MARKUP_TELEGRAM_HTML, has_attachment);
}

static Channel *open_channel(const Settings *settings, Db *db, G_GNUC_UNUSED GCancellable *cancel,
                             G_GNUC_UNUSED GError **error)
{
    return g_memdup2(&(Telegram){{&telegram_channel, settings, db}}, sizeof(Telegram));
}

static bool learn_bot_name(Telegram *self, const cJSON *updates, GCancellable *cancel,
                           GError **error)
{
    JSON_EACH (update, updates) {
        if (self->bot_name || json_int(update, "message.chat.id") >= 0)
            continue;
        g_auto(WebAnswer) me =
            telegram_call(self->channel.settings, "getMe", (HttpRequest){.cancel = cancel}, error);
        if (!me.result)
            return false;
        self->bot_name = g_strdup(json_text(me.result, "username"));
    }
    return true;
}

static bool store_batch(Telegram *self, const cJSON *updates, GCancellable *cancel, GError **error)
{
    if (!learn_bot_name(self, updates, cancel, error))
        return false;
    g_autoptr(Transaction) transaction = db_begin(self->channel.db);
    /* The loop may not have seen yet that the sender has just been allowed. */
    channels_apply_lists(self->channel.db, settings_latest(self->channel.settings, NULL));
    JSON_EACH (update, updates)
        telegram_store_update(self->channel.db, self->channel.settings, self->bot_name, update);
    if (!db_commit(transaction, error))
        return false;
    JSON_EACH (update, updates) {
        self->offset = json_int(update, "update_id") + 1;
        g_autoptr(Chat) chat =
            telegram_chat_of(self->channel.db, json_get(update, "callback_query.message"));
        if (chat)
            telegram_acknowledge_press(self->channel.settings, json_get(update, "callback_query"),
                                       cancel);
    }
    return true;
}

/* Takes one batch, and leaves an offset unless it was empty. */
static bool fetch(Telegram *self, int wait_s, GCancellable *cancel, GError **error)
{
    g_auto(WebAnswer) answer =
        telegram_get_updates(self->channel.settings, self->offset, wait_s, cancel, error);
    if (answer.status == 429)
        variable_set_int(self->channel.db, VARIABLE_NOT_BEFORE, telegram_not_before(&answer));
    if (!answer.result)
        return false;
    self->channel.clock_lead_ms = answer.time ? answer.time - clock_now() : 0;
    /* After a quiet week the ids start anywhere, and an old offset would discard lower ones. */
    self->offset = 0;
    return !json_first(answer.result) || store_batch(self, answer.result, cancel, error);
}

static bool receive(Channel *channel, bool wait, GCancellable *cancel, GError **error)
{
    Telegram *self = (Telegram *)channel;
    int64_t pause_ms = variable_int(self->channel.db, VARIABLE_NOT_BEFORE) - clock_now();
    if (pause_ms > 0)
        return fail(error, "Telegram asked for a pause, of which %" PRId64 " s are left",
                    pause_ms / SECOND_MS + 1);
    if (wait) /* The next wait confirms the batch, and ends at once if there is more. */
        return fetch(self, LONG_POLL_S, cancel, error);
    do {
        if (!fetch(self, 0, cancel, error))
            return false;
    } while (self->offset);
    update_menu(self, cancel);
    return true;
}

static void close_channel(Channel *channel)
{
    g_free(((Telegram *)channel)->bot_name);
    g_free(channel);
}

static char *check(const Settings *settings, G_GNUC_UNUSED Db *db, GError **error)
{
    g_auto(WebAnswer) me = telegram_call(settings, "getMe", (HttpRequest){0}, error);
    if (!me.result)
        return NULL;
    g_auto(WebAnswer) hook = telegram_call(settings, "getWebhookInfo", (HttpRequest){0}, error);
    if (!hook.result)
        return NULL;
    if (text_is_set(json_text(hook.result, "url"))) {
        fail_as(error, ERROR_UNLINKED, TELEGRAM_HAS_WEBHOOK);
        return NULL;
    }
    if (!*settings->telegram_allowed_users && !*settings->telegram_allowed_groups) {
        fail(error, "nobody may write to the bot; put your numeric id in TELEGRAM_ALLOWED_USERS");
        return NULL;
    }
    bool misses_messages =
        *settings->telegram_allowed_groups && !json_bool(me.result, "can_read_all_group_messages");
    return g_strconcat("@", json_text(me.result, "username"),
                       misses_messages ? "; in groups it may see only commands and replies: use "
                                         "/setprivacy in @BotFather, then add it to them again"
                                       : "",
                       NULL);
}

const ChannelOps telegram_channel = {
    .name = TELEGRAM_CHANNEL,
    .title = "Telegram",
    .lists = lists,
    .format = format,
    .pause_ms = SECOND_MS,
    .keeps_ms = DAY_MS,
    .is_cheap_to_open = true,
    .open = open_channel,
    .receive = receive,
    .send = telegram_send,
    .show_typing = telegram_show_typing,
    .download = telegram_download,
    .close = close_channel,
    .check = check,
    .tell = telegram_tell,
    .await_code = telegram_await_code,
    .list_for = list_for,
    .offer_command = offer_command,
};
