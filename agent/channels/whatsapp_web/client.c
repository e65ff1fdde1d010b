#include "channels/whatsapp_web/client.h"

#include "base/clock.h"
#include "base/embedded.h"
#include "base/log.h"
#include "base/pattern.h"
#include "base/phone.h"
#include "base/text.h"
#include "base/wake.h"
#include "store/variables.h"

#define BRIDGE_FILES "agent/channels/whatsapp_web/bridge/"
#define VARIABLE_ACCOUNT "whatsapp.account"

#define CONNECT_TIMEOUT_MS (60 * SECOND_MS)
#define SYNC_TIMEOUT_MS (5 * MINUTE_MS)
#define LOOK_MS (5 * SECOND_MS)
#define RELOAD_PAUSE_US 20000
#define FLUSH_TIMEOUT_MS (5 * SECOND_MS)

extern const ChannelOps whatsapp_web_channel;

/* The files are modules, for the type checker's sake; the page gets them as one function. */
static char *bridge_script(void)
{
    g_autofree char *files = embedded_joined(BRIDGE_FILES);
    g_autofree char *joined =
        g_strconcat("if (window === top) (() => {'use strict';\n", files, "})();", NULL);
    return pattern_replace("^import [^;]*;|^export ", G_REGEX_MULTILINE | G_REGEX_RAW, joined, "");
}

WhatsAppWeb *whatsapp_web_start(const Settings *settings, Db *db, bool is_visible,
                                GCancellable *cancel, GError **error)
{
    g_autoptr(WhatsAppWeb) web = g_new(WhatsAppWeb, 1);
    *web = (WhatsAppWeb){{&whatsapp_web_channel, settings, db}};
    web->wake = wake_listen(settings->state, error);
    if (web->wake < 0)
        return NULL;
    g_autofree char *profile = settings_state_path(settings, "session");
    g_autofree char *script = bridge_script();
    TabSpec spec = {{settings->chromium_bin, profile, is_visible},
                    .url = settings->whatsapp_web_url,
                    .script = script,
                    .binding = "cronclawWake"};
    web->tab = tab_open(&spec, cancel, error);
    return web->tab ? g_steal_pointer(&web) : NULL;
}

void whatsapp_web_stop(WhatsAppWeb *web)
{
    if (web->tab) {
        cJSON_Delete(whatsapp_web_call(web, "flush", NULL, FLUSH_TIMEOUT_MS, NULL, NULL));
        tab_close(web->tab);
    }
    fd_close(&web->wake);
    g_free(web->number);
    g_free(web);
}

cJSON *whatsapp_web_call(WhatsAppWeb *web, const char *name, const cJSON *request,
                         int64_t timeout_ms, GCancellable *cancel, GError **error)
{
    g_autofree char *json = request ? json_print(request) : g_strdup("{}");
    g_autofree char *expression = g_strdup_printf("cronclawCall('%s', %s)", name, json);
    g_autoptr(cJSON) answer = tab_evaluate(web->tab, expression, timeout_ms, cancel, error);
    if (!answer)
        return NULL;
    cJSON *value = cJSON_DetachItemFromObjectCaseSensitive(answer, "value");
    const char *problem = json_text(answer, "error");
    if (!value)
        fail_as(error, json_bool(answer, "isNotReady") ? ERROR_BUSY : ERROR_FAILED, "%s",
                problem ? problem : "the bridge gave no answer");
    return value;
}

/* Whether to keep waiting for a page in this state; sets the error if not. */
static bool may_connect_yet(const cJSON *state, const char *problem, int64_t waited_ms,
                            GError **error)
{
    const char *phase = json_text(state, "phase");
    if (text_is(phase, "unlinked"))
        return fail_as(error, ERROR_UNLINKED, "WhatsApp is not linked; run `cronclaw auth`");
    if (text_is(phase, "blocked"))
        return fail_as(error, ERROR_UNLINKED, "%s", problem);
    if (text_is(phase, "broken"))
        return fail(error, "%s", problem);
    if (text_is(phase, "ready"))
        return fail(error, "WhatsApp Web build %s does not tell the account's own number",
                    json_text(state, "build"));
    return waited_ms < (text_is(phase, "syncing") ? SYNC_TIMEOUT_MS : CONNECT_TIMEOUT_MS) ||
           fail_as(error, ERROR_TIMEOUT,
                   "WhatsApp Web did not connect in %d s (%s); check the network, and update "
                   "Chromium",
                   (int)(waited_ms / SECOND_MS), problem);
}

/* Only the thread that signs in may use the store, and so record a ban. */
static char *await_page(WhatsAppWeb *web, bool is_signing_in, GCancellable *cancel, GError **error)
{
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_add_int(request, "waitMs", LOOK_MS);
    for (int64_t start = clock_deadline(0);; g_usleep(RELOAD_PAUSE_US)) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(cJSON) state =
            whatsapp_web_call(web, "connect", request, CONNECT_TIMEOUT_MS, cancel, &problem);
        if (problem && !error_is(problem, ERROR_BUSY)) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return NULL;
        }
        const char *number = json_text(state, "number");
        if (number) {
            char *key = phone_key(number);
            return key ? key : g_strdup(number);
        }
        if (json_get(state, "ban")) {
            if (is_signing_in)
                whatsapp_web_fail_banned(web, json_get(state, "ban"), error);
            else
                fail_as(error, ERROR_UNLINKED, "WhatsApp has banned this account for now");
            return NULL;
        }
        if (!may_connect_yet(state, problem ? problem->message : json_text(state, "problem"),
                             clock_deadline(0) - start, error))
            return NULL;
    }
}

char *whatsapp_web_connect(WhatsAppWeb *web, GCancellable *cancel, GError **error)
{
    return await_page(web, false, cancel, error);
}

bool whatsapp_web_sign_in(WhatsAppWeb *web, GCancellable *cancel, GError **error)
{
    g_autofree char *number = await_page(web, true, cancel, error);
    if (!number)
        return false;
    if (web->number)
        return text_is(number, web->number) || fail(error, "another account has been linked");
    web->is_own_number = settings_lists(web->channel.settings->owners, number);
    web->number = g_steal_pointer(&number);

    /* The mode counts as well: a change uncovers messages that the other one passed over. */
    g_autofree char *account = g_strconcat(web->number, web->is_own_number ? " own" : "", NULL);
    g_autofree char *known = variable_text(web->channel.db, VARIABLE_ACCOUNT);
    if (text_is(account, known))
        return true;
    log_debug("whatsapp: now linked as %s", account);
    g_autoptr(Transaction) transaction = db_begin(web->channel.db);
    variable_set_text(web->channel.db, VARIABLE_ACCOUNT, account);
    chats_restart(web->channel.db, WHATSAPP_CHANNEL, clock_now());
    return db_commit(transaction, error);
}

GStrv whatsapp_web_forms(const Chat *chat)
{
    return chat->is_group ? g_strdupv((char *[]){chat->key, NULL}) : phone_forms(chat->key);
}
