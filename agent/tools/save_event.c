#include "base/encoding.h"
#include "base/text.h"
#include "channels/media.h"
#include "tools/shared/event_call.h"
#include "tools/shared/file_bytes.h"
#include "tools/shared/mail_tool.h"
#include "workspace/workspace.h"

#define MAX_FILE_BYTES (1 << 20)

/* Models fill in what they do not mean with empty strings. */
static const char *given(const cJSON *arguments, const char *name)
{
    const char *text = json_text(arguments, name);
    return text_is_set(text) ? text : NULL;
}

static const char *given_or_removed(const cJSON *arguments, const char *name)
{
    return text_is(given(arguments, name), "-") ? "" : given(arguments, name);
}

/* Why a download failed is outside text, which an error here may not hold. */
static GBytes *read_bytes(const ToolContext *context, const char *typed, GError **error)
{
    if (mail_tool_is_attachment(context, typed)) {
        g_autoptr(LetterPart) part = mail_tool_attachment(context, typed, NULL);
        if (!part)
            fail(error, "that attachment could not be got; read_mail says why");
        return part ? g_bytes_ref(part->bytes) : NULL;
    }
    g_autofree char *path = workspace_path(typed, error);
    if (!path)
        return NULL;
    g_autoptr(Message) media = media_find(context->db, context->chat->id, path);
    ToolResult unused = {0};
    GBytes *bytes = file_bytes_read(context, path, media, &unused, media ? NULL : error);
    g_free(unused.taint);
    if (!bytes && media)
        fail(error, "that file could not be got; read_file says why");
    return bytes;
}

static char *read_ics_file(const ToolContext *context, const char *typed, GError **error)
{
    g_autoptr(GBytes) bytes = read_bytes(context, typed, error);
    if (bytes && g_bytes_get_size(bytes) <= MAX_FILE_BYTES)
        return encoding_decode(bytes, NULL, error);
    if (bytes)
        fail(error, "that file is larger than 1 MiB; import it in a calendar app");
    return NULL;
}

/* *file_text is what the wish borrows. */
static bool read_wish(const ToolContext *context, EventWish *wish, char **file_text, GError **error)
{
    const char *id =
        text_is(given(context->arguments, "id"), "0") ? NULL : given(context->arguments, "id");
    if (!id && given(context->arguments, "file") &&
        !(*file_text = read_ics_file(context, given(context->arguments, "file"), error)))
        return false;
    *wish = (EventWish){.id = id,
                        .title = given(context->arguments, "title"),
                        .start = given(context->arguments, "start"),
                        .end = given(context->arguments, "end"),
                        .repeat = given(context->arguments, "repeat"),
                        .place = given_or_removed(context->arguments, "place"),
                        .notes = given_or_removed(context->arguments, "notes"),
                        .answer = given(context->arguments, "answer"),
                        .calendar = given(context->arguments, "calendar"),
                        .guests = json_get(context->arguments, "guests"),
                        .file_text = *file_text};
    return true;
}

static bool inspect(const ToolContext *context, Intent *intent, GError **error)
{
    EventWish wish;
    g_autofree char *file_text = NULL;
    return read_wish(context, &wish, &file_text, error) &&
           event_call_inspect(context, wish, intent, error);
}

static bool run(const ToolContext *context, ToolResult *result, GError **error)
{
    EventWish wish;
    g_autofree char *file_text = NULL;
    return read_wish(context, &wish, &file_text, error) &&
           event_call_run(context, wish, result, error);
}

static const ToolParameter parameters[] = {
    {"id", "string", false, "To change one; give only what changes"},
    {"title", "string"},
    {"start", "string", false, "Local YYYY-MM-DDTHH:MM; a date for all day"},
    {"end", "string"},
    {"place", "string", false, "- removes"},
    {"notes", "string"},
    {"guests", "array", false, "E-mail addresses to add; -address removes"},
    {"repeat", "string", false, "weekly… or an RRULE"},
    {"answer", "string", false, "To an invitation: yes, no, maybe"},
    {"file", "string", false, "An .ics file or attachment to add"},
    {"calendar", "string"},
    {0},
};

const Tool save_event_tool = {
    .name = "save_event",
    .description = "Add or change a calendar event, or answer an invitation.",
    .planner_hint =
        "to add, change or answer a calendar event. Target: a guest's address, its #number, or *.",
    .parameters = parameters,
    .is_offered = event_call_is_offered,
    .effect = EFFECT_EVENT,
    .undo = calendar_undo_turn,
    .inspect = inspect,
    .run = run,
};
