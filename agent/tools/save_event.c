#include "base/encoding.h"
#include "base/text.h"
#include "tools/shared/event_call.h"
#include "tools/shared/named_file.h"

#define MAX_FILE_BYTES (1 << 20)

/* Models fill in what they do not mean with empty strings. */
static const char *given(const ToolContext *context, const char *name)
{
    const char *text = argument_text(context, name);
    return text_is_set(text) ? text : NULL;
}

static const char *given_or_removed(const ToolContext *context, const char *name)
{
    return text_is(given(context, name), "-") ? "" : given(context, name);
}

static char *read_ics_file(const ToolContext *context, const char *typed, GError **error)
{
    g_autofree char *path = named_file_path(context, typed, error);
    g_autoptr(LetterPart) file = path ? named_file_read(context, path, NULL, error) : NULL;
    if (file && g_bytes_get_size(file->bytes) <= MAX_FILE_BYTES)
        return encoding_decode(file->bytes, NULL, error);
    if (file)
        fail(error, "that file is larger than 1 MiB; import it in a calendar app");
    return NULL;
}

/* *file_text is what the wish borrows. */
static bool read_wish(const ToolContext *context, EventWish *wish, char **file_text, GError **error)
{
    const char *id = text_is(given(context, "id"), "0") ? NULL : given(context, "id");
    if (!id && given(context, "file") &&
        !(*file_text = read_ics_file(context, given(context, "file"), error)))
        return false;
    *wish = (EventWish){.id = id,
                        .title = given(context, "title"),
                        .start = given(context, "start"),
                        .end = given(context, "end"),
                        .repeat = given(context, "repeat"),
                        .place = given_or_removed(context, "place"),
                        .notes = given_or_removed(context, "notes"),
                        .answer = given(context, "answer"),
                        .calendar = given(context, "calendar"),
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
