#include "calendar/resource.h"

#include "base/text.h"
#include "calendar/ics.h"

#include <string.h>

void resource_clear(Resource *resource)
{
    g_clear_pointer(&resource->text, g_free);
    g_clear_pointer(&resource->tag, g_free);
}

/* Not by GET, whose ETag a proxy that compresses may change. */
bool resource_get(Account *account, const char *url, Resource *resource, GError **error)
{
    const char *path = strchr(strstr(url, "//") + 2, '/');
    if (!path)
        return fail(error, "the calendar server gave no address for that event");
    g_autofree char *calendar = g_strndup(url, (size_t)(strrchr(url, '/') + 1 - url));
    g_autofree char *report = g_markup_printf_escaped(
        "<?xml version='1.0' encoding='utf-8'?><c:calendar-multiget xmlns='DAV:' "
        "xmlns:c='urn:ietf:params:xml:ns:caldav'><prop><getetag/><c:calendar-data/></prop>"
        "<href>%s</href></c:calendar-multiget>",
        path);
    g_autoptr(xmlDoc) answer = dav_query(&account->dav, "REPORT", calendar, 1, report, error);
    resource->text = dav_text(dav_first(xmlDocGetRootElement(answer), "calendar-data"));
    resource->tag = dav_text(dav_first(xmlDocGetRootElement(answer), "getetag"));
    return answer != NULL;
}

static char *digest_of(const char *text)
{
    g_autoptr(icalcomponent) calendar = text ? ics_parse(text, strlen(text), NULL, NULL) : NULL;
    return calendar ? ics_digest(calendar) : g_strdup(text);
}

bool resource_is_same(const char *text, const char *other)
{
    g_autofree char *digest = digest_of(text), *other_digest = digest_of(other);
    return text_is(digest, other_digest);
}

bool resource_replace(Account *account, const char *url, const Resource *old, const char *text,
                      Resource *stored, GError **error)
{
    if (old->text && (!text_is_set(old->tag) || strpbrk(old->tag, "\r\n")))
        return fail(error, "the calendar server gives no ETag, so a newer edit could be lost");
    g_autofree char *condition =
        old->text ? g_strconcat("If-Match: ", old->tag, NULL) : g_strdup("If-None-Match: *");
    g_autoptr(GError) problem = NULL;
    g_autoptr(HttpResponse) response =
        dav_send(&account->dav, text ? "PUT" : "DELETE", url, condition, text, &problem);
    if (error_is(problem, ERROR_UNREACHABLE) || error_is(problem, ERROR_UNLINKED))
        return fail(error, "%s", problem->message);
    bool is_read = resource_get(account, url, stored, NULL);
    if (response && http_is_ok(response)) {
        if (!is_read)
            stored->text = g_strdup(text);
        return true;
    }
    bool is_answer_lost = !response || response->status >= 500;
    if (is_answer_lost && is_read && resource_is_same(stored->text, text))
        return true;
    if (!response || (is_answer_lost && !is_read))
        return fail_as(
            error, ERROR_TIMEOUT,
            "the calendar server did not answer, so the change may or may not have been made");
    bool is_duplicate = response->status == 409 || strstr(response->body->str, "no-uid-conflict");
    if (is_duplicate || (response->status == 412 && !old->text))
        return fail_as(error, ERROR_BUSY, "that event is in the calendar already");
    return response->status == 412 || response->status == 404
               ? fail(error,
                      "someone has just changed that event, so it was left alone; list it again")
               : dav_fail(response, error);
}
