#include "channels/telegram/content.h"

#include "base/text.h"
#include "channels/web_api.h"

#include <string.h>

#define MAX_FILES 10

static const struct {
    const char *field, *kind, *usual_type;
} media_fields[] = {
    {"photo", "image", "image/jpeg"},    {"sticker", "sticker", "image/webp"},
    {"voice", "voice", "audio/ogg"},     {"voice_note", "voice", "audio/ogg"},
    {"audio", "audio", "audio/mpeg"},    {"live_photo", "video", "video/mp4"},
    {"video", "video", "video/mp4"},     {"video_note", "video", "video/mp4"},
    {"animation", "video", "video/mp4"}, {"document", "document", "application/octet-stream"},
};

/* Things that are neither words nor a file, with the paths of their words. */
static const struct {
    const char *field, *title, *entries;
} items[] = {
    {"poll", "question", "options"},
    {"checklist", "title", "tasks"},
    {"dice", "emoji"},
    {"game", "title"},
    {"invoice", "title"},
    {"story", "chat.title"},
    {"paid_media", "caption"},
    {"giveaway", "prize_description"},
};

void telegram_content_clear(TelegramContent *content)
{
    g_string_free(content->text, true);
    g_string_free(content->links, true);
    g_array_unref(content->files);
}

char *telegram_name_of(const cJSON *who)
{
    const char *title = json_text(who, "title");
    return title ? g_strdup(title)
                 : g_strjoin(" ", json_text(who, "first_name"), json_text(who, "last_name"), NULL);
}

const cJSON *telegram_entities_of(const cJSON *message)
{
    return json_get(message, json_get(message, "text") ? "entities" : "caption_entities");
}

static void append(GString *text, const char *words)
{
    g_string_append(text, words ? words : "");
}

static void end_line(GString *text)
{
    if (text->len && text->str[text->len - 1] != '\n')
        g_string_append_c(text, '\n');
}

static void add_link(TelegramContent *content, const char *label, const char *url)
{
    g_autofree char *line = text_one_line(label ? label : "", 200);
    end_line(content->links);
    g_string_append_printf(content->links, "%s: %s", line, url);
}

/* Entities count in UTF-16 units. */
static void add_labelled_links(TelegramContent *content, const cJSON *entities)
{
    glong count = 0;
    g_autofree gunichar2 *units = g_utf8_to_utf16(content->text->str, -1, NULL, &count, NULL);
    JSON_EACH (entity, units ? entities : NULL) {
        if (!json_text(entity, "url"))
            continue;
        int64_t start = CLAMP(json_int(entity, "offset"), 0, count);
        int64_t length = CLAMP(json_int(entity, "length"), 0, count - start);
        g_autofree char *label = g_utf16_to_utf8(units + start, length, NULL, NULL, NULL);
        add_link(content, label, json_text(entity, "url"));
    }
}

static bool describe_media(const cJSON *holder, Incoming *incoming)
{
    for (size_t i = 0; i < G_N_ELEMENTS(media_fields); i++) {
        const cJSON *file = json_get(holder, media_fields[i].field);
        if (cJSON_IsArray(file)) /* A photo's sizes, the largest last. */
            file = cJSON_GetArrayItem(file, cJSON_GetArraySize(file) - 1);
        if (!file)
            continue;
        const char *type = json_text(file, "mime_type");
        bool is_moving_sticker = json_bool(file, "is_animated") || json_bool(file, "is_video");
        incoming->kind = media_fields[i].kind;
        incoming->media_ref = is_moving_sticker ? NULL : json_text(file, "file_id");
        incoming->media_type = type ? type : media_fields[i].usual_type;
        incoming->media_name = json_text(file, "file_name");
        incoming->media_size = json_int(file, "file_size");
        return true;
    }
    return false;
}

static void append_place(GString *text, const cJSON *holder)
{
    g_autofree char *place =
        web_api_describe_place(json_get(holder, "location"), json_text(holder, "venue.title"),
                               json_text(holder, "venue.address"));
    append(text, place);
}

/* Returns the kind. */
static const char *describe_item(const cJSON *message, GString *text)
{
    if (json_get(message, "location")) {
        append_place(text, message);
        return "location";
    }
    if (json_get(message, "contact")) {
        g_autofree char *name = telegram_name_of(json_get(message, "contact"));
        g_autofree char *card =
            g_strjoin(" ", name, json_text(message, "contact.phone_number"), NULL);
        append(text, card);
        return "contact";
    }
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++) {
        const cJSON *item = json_get(message, items[i].field);
        if (!item)
            continue;
        append(text, json_text(item, items[i].title));
        JSON_EACH (entry, items[i].entries ? json_get(item, items[i].entries) : NULL) {
            append(text, "\n- ");
            append(text, json_text(entry, "text"));
        }
        if (json_int(item, "value"))
            g_string_append_printf(text, " %" G_GINT64_FORMAT, json_int(item, "value"));
        return items[i].field;
    }
    return NULL;
}

/* A string, a list of rich texts, or one in a style. */
static void add_rich_text(TelegramContent *content, const cJSON *rich)
{
    size_t start = content->text->len;
    append(content->text, cJSON_GetStringValue(rich));
    JSON_EACH (part, cJSON_IsArray(rich) ? rich : NULL)
        add_rich_text(content, part);
    if (!cJSON_IsObject(rich))
        return;
    append(content->text, json_text(rich, "alternative_text"));
    append(content->text, json_text(rich, "expression"));
    add_rich_text(content, json_get(rich, json_get(rich, "button") ? "button" : "text"));
    const char *url = json_text(rich, "url");
    if (url && !text_is(url, content->text->str + start))
        add_link(content, content->text->str + start, url);
}

static void add_table(TelegramContent *content, const cJSON *rows)
{
    JSON_EACH (row, rows) {
        JSON_EACH (cell, row) {
            add_rich_text(content, cell);
            append(content->text, cell->next ? " | " : "\n");
        }
    }
}

/* By its fields and not by its type, so that a kind of block that is added later is read too. */
static void add_block(TelegramContent *content, const cJSON *block)
{
    GString *text = content->text;
    if (json_text(block, "label"))
        g_string_append_printf(text, "%s %s", json_text(block, "label"),
                               !json_bool(block, "has_checkbox") ? ""
                               : json_bool(block, "is_checked")  ? "[x] "
                                                                 : "[ ] ");
    Incoming file = {0};
    if (describe_media(block, &file) && content->files->len < MAX_FILES)
        g_array_append_val(content->files, file);
    if (file.kind)
        g_string_append_printf(text, "[%s]", file.kind);
    if (json_get(block, "location"))
        append_place(text, block);
    add_rich_text(content, block);
    add_rich_text(content, json_get(block, "summary"));
    if (!json_text(block, "label"))
        end_line(text);
    add_table(content, json_get(block, "cells"));
    static const char *const nested[] = {"blocks", "items", "buttons"};
    for (size_t i = 0; i < G_N_ELEMENTS(nested); i++)
        JSON_EACH (inner, json_get(block, nested[i]))
            add_block(content, inner);
    static const char *const captions[] = {"caption", "caption.credit", "credit"};
    for (size_t i = 0; i < G_N_ELEMENTS(captions); i++) {
        add_rich_text(content, json_get(block, captions[i]));
        end_line(text);
    }
}

TelegramContent telegram_content_of(const cJSON *message)
{
    TelegramContent content = {.text = g_string_new(NULL),
                               .links = g_string_new(NULL),
                               .files = g_array_new(false, false, sizeof(Incoming))};
    append(content.text, json_text(message, json_get(message, "text") ? "text" : "caption"));
    add_labelled_links(&content, telegram_entities_of(message));
    if (json_get(message, "rich_message")) {
        add_block(&content, json_get(message, "rich_message"));
        g_string_truncate(content.text, strlen(g_strchomp(content.text->str)));
    }
    append(content.text, json_text(message, "sticker.emoji"));
    if (json_get(message, "text") || json_get(message, "rich_message"))
        content.body.kind = "text";
    else if (!describe_media(message, &content.body))
        content.body.kind = describe_item(message, content.text);
    content.body.text = content.text->len ? content.text->str : NULL;
    return content;
}
