#include "browser/tab.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

#include <sys/eventfd.h>

#define STEP_TIMEOUT_MS (60 * SECOND_MS)

struct Tab {
    Chromium *chromium;
    char *session;
    Fd signal;
};

static cJSON *params_with(const char *key, const char *text)
{
    cJSON *params = cJSON_CreateObject();
    json_add_text(params, key, text);
    return params;
}

static void on_event(Cdp *cdp, const char *method, G_GNUC_UNUSED const cJSON *params, void *data)
{
    const Tab *tab = data;
    if (text_is(method, "Page.javascriptDialogOpening")) {
        /* Such as "leave this page?", which would hold up a reload for ever. */
        cJSON *answer = cJSON_CreateObject();
        cJSON_AddTrueToObject(answer, "accept");
        cdp_post(cdp, tab->session, "Page.handleJavaScriptDialog", answer);
        return;
    }
    if (text_is(method, "Inspector.targetCrashed"))
        cdp_abort(cdp, "the page crashed, perhaps for lack of memory");
    else if (text_is(method, "Target.detachedFromTarget"))
        cdp_abort(cdp, "the page was closed");
    else if (method && !text_is(method, "Runtime.bindingCalled") &&
             !text_is(method, "Runtime.executionContextsCleared"))
        return;
    eventfd_write(tab->signal, 1);
}

static cJSON *step(Tab *tab, const char *method, cJSON *params, GCancellable *cancel,
                   GError **error)
{
    return cdp_call(chromium_cdp(tab->chromium), tab->session, method, params, STEP_TIMEOUT_MS,
                    cancel, error);
}

static bool attach(Tab *tab, GCancellable *cancel, GError **error)
{
    g_autoptr(cJSON) target =
        step(tab, "Target.createTarget", params_with("url", "about:blank"), cancel, error);
    if (!target)
        return false;
    cJSON *params = params_with("targetId", json_text(target, "targetId"));
    cJSON_AddTrueToObject(params, "flatten");
    g_autoptr(cJSON) attached = step(tab, "Target.attachToTarget", params, cancel, error);
    tab->session = g_strdup(json_text(attached, "sessionId"));
    return attached;
}

/* Or a full disk lets the browser evict what the site has stored. */
static void keep_storage(Cdp *cdp, const char *url)
{
    cJSON *params = params_with("origin", url);
    json_add_text(params, "setting", "granted");
    cJSON_AddItemToObject(params, "permission", params_with("name", "persistent-storage"));
    cdp_post(cdp, NULL, "Browser.setPermission", params);
}

static bool load(Tab *tab, const TabSpec *spec, GCancellable *cancel, GError **error)
{
    Cdp *cdp = chromium_cdp(tab->chromium);
    keep_storage(cdp, spec->url);
    cdp_post(cdp, tab->session, "Emulation.setUserAgentOverride", chromium_identity(tab->chromium));
    cdp_post(cdp, tab->session, "Page.enable", NULL);
    cdp_post(cdp, tab->session, "Runtime.enable", NULL); /* Or a reload drops the binding. */
    cdp_post(cdp, tab->session, "Runtime.addBinding", params_with("name", spec->binding));
    g_autoptr(cJSON) added = step(tab, "Page.addScriptToEvaluateOnNewDocument",
                                  params_with("source", spec->script), cancel, error);
    g_autoptr(cJSON) loading =
        added ? step(tab, "Page.navigate", params_with("url", spec->url), cancel, error) : NULL;
    const char *problem = json_text(loading, "errorText");
    if (text_is_set(problem))
        return fail_as(error, ERROR_UNREACHABLE, "cannot load %s (%s); check the network",
                       spec->url, problem);
    return loading;
}

Tab *tab_open(const TabSpec *spec, GCancellable *cancel, GError **error)
{
    g_autoptr(Tab) tab = g_new0(Tab, 1);
    tab->signal = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (tab->signal < 0) {
        fail_errno(error, "cannot watch the browser");
        return NULL;
    }
    tab->chromium = chromium_start(&spec->browser, on_event, tab, cancel, error);
    if (!tab->chromium || !attach(tab, cancel, error) || !load(tab, spec, cancel, error))
        return NULL;
    return g_steal_pointer(&tab);
}

void tab_close(Tab *tab)
{
    g_clear_pointer(&tab->chromium, chromium_stop);
    fd_close(&tab->signal);
    g_free(tab->session);
    g_free(tab);
}

cJSON *tab_evaluate(Tab *tab, const char *expression, int64_t timeout_ms, GCancellable *cancel,
                    GError **error)
{
    cJSON *params = params_with("expression", expression);
    cJSON_AddTrueToObject(params, "awaitPromise");
    cJSON_AddTrueToObject(params, "returnByValue");
    g_autoptr(GError) problem = NULL;
    g_autoptr(cJSON) answer = cdp_call(chromium_cdp(tab->chromium), tab->session,
                                       "Runtime.evaluate", params, timeout_ms, cancel, &problem);
    const char *thrown = json_text(answer, "exceptionDetails.exception.description");
    if (thrown || error_is(problem, ERROR_FAILED)) {
        g_autofree char *reason = text_one_line(thrown ? thrown : problem->message, 200);
        fail_as(error, ERROR_BUSY, "the page was interrupted (%s)", reason);
        return NULL;
    }
    if (!answer) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    cJSON *value = cJSON_DetachItemFromObjectCaseSensitive(
        cJSON_GetObjectItemCaseSensitive(answer, "result"), "value");
    return value ? value : cJSON_CreateNull();
}

int tab_signal_fd(const Tab *tab)
{
    return tab->signal;
}

void tab_clear_signal(const Tab *tab)
{
    eventfd_t count = 0;
    eventfd_read(tab->signal, &count);
}

const char *tab_browser_description(const Tab *tab)
{
    return chromium_description(tab->chromium);
}
