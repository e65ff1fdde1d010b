#include "turn/transcript.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "calls/pipeline.h"
#include "channels/media.h"
#include "documents/document.h"
#include "net/url.h"
#include "safety/fence.h"
#include "store/checkpoints.h"
#include "store/own_words.h"
#include "tools/toolbox.h"

#define FRESH_MS (5 * MINUTE_MS)
#define MAX_IMAGES 12 /* An album, and what it replies to. */
#define MAX_ARGUMENT_TOKENS 200
#define MIN_CALL_TOKENS 24

typedef struct {
    const ToolContext *context;
    const Message *message;
    size_t max_tokens;
    bool is_fresh, came_meanwhile;
    GString *body;
    const char *taint;
} Rendering;

/* source is NULL for the sender's own words. */
static void append_text(Rendering *rendering, const char *source, const char *text)
{
    if (!text_is_set(text))
        return;
    if (rendering->body->len)
        g_string_append_c(rendering->body, '\n');
    g_autofree char *clipped = text_clip_tokens(text, rendering->max_tokens);
    g_autofree char *fenced = source ? fence_untrusted(source, clipped) : fence_text(clipped);
    g_string_append(rendering->body, fenced);
    if (!text_is(clipped, text))
        g_string_append(rendering->body, "\n[too long: the rest is cut]");
    rendering->taint = rendering->taint ? rendering->taint : source;
}

/* Only words of the program's choosing. */
static void append_marker(Rendering *rendering)
{
    const Message *message = rendering->message;
    bool is_sound = text_is(message->kind, "voice") || text_is(message->kind, "audio");
    if (text_is(message->kind, "text"))
        return;
    GString *body = rendering->body;
    g_string_append_printf(body, "[%s",
                           text_is(message->kind, "voice") ? "voice note" : message->kind);
    if (text_is(message->kind, "edit"))
        g_string_append(body, " of a message above: correct what you did if need be, and repeat "
                              "nothing");
    else if (is_sound && !*message->text && message->media_state == MEDIA_REMOTE)
        g_string_append(body, ", not listened to");
    else if (is_sound)
        g_string_append(body, *message->text ? ", transcribed" : " that could not be transcribed");
    else if (message->media_size > MEDIA_MAX_BYTES)
        g_string_append(body, ", too large to open");
    else if (message->media_state == MEDIA_FAILED)
        g_string_append(body, " that could not be downloaded");
    else if (message->media_ref) {
        g_autofree char *name = media_name(message);
        g_string_append_printf(body, " at %s", name);
    }
    g_string_append_c(body, ']');
}

static char *sender_label(const ToolContext *context, const Message *message)
{
    if (message->is_ours)
        return g_strdup("you");
    if (!context->is_guest)
        return g_strdup("owner");
    const char *name = text_is_set(message->sender_name) ? message->sender_name : message->sender;
    g_autofree char *label = g_strconcat("guest ", name, NULL);
    return fence_attribute(label);
}

static char *render(Rendering *rendering)
{
    const Message *message = rendering->message;
    g_autoptr(GString) body = rendering->body = g_string_new(NULL);
    append_marker(rendering);
    append_text(rendering, "a file name", message->media_name);
    append_text(rendering, "a quoted message", message->quoted);
    append_text(rendering, message_text_source(message), message->text);
    g_autofree char *from = sender_label(rendering->context, message);
    g_autofree char *at =
        rendering->is_fresh
            ? g_strdup("")
            : clock_format(message->sent_at, rendering->context->zone, " at=\"%a %d %b %H:%M\"");
    bool is_to_us = rendering->context->chat->is_group && message->is_addressed;
    return g_strdup_printf(
        "<chat_message from=\"%s\"%s%s%s>%s</chat_message>\n", from, is_to_us ? " to=\"you\"" : "",
        at, rendering->came_meanwhile ? " sent=\"while you worked\"" : "", body->str);
}

static void add_links(GStrvBuilder *links, const char *text)
{
    g_auto(GStrv) urls = url_find_all(text);
    g_strv_builder_addv(links, (const char **)urls);
}

/* Our own replies may hold an address that a fooled model made up. */
void transcript_add_links(GStrvBuilder *links, const Message *message)
{
    if (!message->is_ours)
        add_links(links, message->text);
}

void transcript_add_message(Prompt *prompt, const ToolContext *context, const Message *message,
                            size_t max_tokens)
{
    Rendering rendering = {context, message, max_tokens};
    prompt_add_piece(prompt, (Piece){render(&rendering), message->id});
    prompt_taint(prompt, rendering.taint);
}

static void add_call(Prompt *prompt, const Call *call, const char *undo_state, size_t max_tokens,
                     bool is_past)
{
    const char *whole = call->exact_arguments ? call->exact_arguments : call->arguments;
    g_autofree char *clipped = text_clip_tokens(
        whole, CLAMP(max_tokens / 3, MIN_CALL_TOKENS * 2 / 3, MAX_ARGUMENT_TOKENS));
    g_autofree char *arguments = fence_text(clipped);
    g_autofree char *tool = fence_attribute(call->tool);
    /* The advice that came with a call that did not run held only for its own turn. */
    g_autofree char *outcome =
        is_past && !(call->result && call_has_run(call))
            ? g_strdup("")
            : pipeline_outcome(call, max_tokens - MIN(max_tokens, text_tokens(clipped)));
    prompt_add_piece(
        prompt,
        (Piece){g_strdup_printf("<chat_call tool=\"%s\" state=\"%s\">%s\n%s</chat_call>\n", tool,
                                undo_state ? undo_state : call_state_names[call->state], arguments,
                                outcome),
                .call_id = call->id});
    prompt_taint(prompt, call->turn_taint);
    prompt_taint(prompt, call->result_taint);
}

void transcript_add_past_call(Prompt *prompt, Db *db, const Call *call, size_t max_tokens)
{
    const Tool *tool = call->state == CALL_DONE ? toolbox_built_in(call->tool) : NULL;
    bool is_undoable = tool && call->receipt && (call->is_undoable || tool->changes_workspace);
    g_autofree char *undo_state = is_undoable ? turn_undo_state(db, call->turn_id) : NULL;
    add_call(prompt, call, undo_state, MAX(max_tokens, MIN_CALL_TOKENS), true);
}

/* The newest call matters most, so it may take half of all the room. */
static Prompt *show_calls(const GPtrArray *calls, guint first, size_t share, size_t max_tokens)
{
    Prompt *shown = prompt_new();
    if (first)
        prompt_add(shown, 0, "[%u earlier calls ran, and are left out to fit.]\n", first);
    for (guint i = first; i < calls->len; i++)
        add_call(shown, calls->pdata[i], NULL,
                 i + 1 < calls->len ? share : MAX(share, max_tokens / 2), false);
    return shown;
}

void transcript_add_calls(Prompt *prompt, const GPtrArray *calls, size_t max_tokens)
{
    if (calls->len == 0)
        return;
    size_t share = max_tokens;
    guint first = 0;
    g_autoptr(Prompt) shown = show_calls(calls, first, share, max_tokens);
    while (prompt_tokens(shown) > max_tokens &&
           (share > MIN_CALL_TOKENS || first + 1 < calls->len)) {
        if (share > MIN_CALL_TOKENS)
            share = share * 4 / 5;
        else
            first++;
        prompt_free(shown);
        shown = show_calls(calls, first, share, max_tokens);
    }
    prompt_add(prompt, 0, "<chat_calls>\n");
    prompt_insert(prompt, prompt->pieces->len, shown);
    prompt_add(prompt, 0,
               "</chat_calls>\n<chat_note>Those are your calls for this request so far. Repeat one "
               "only to read or check again. Do what remains, if anything, and then reply with "
               "the outcome.</chat_note>\n");
}

static void attach_image(Prompt *prompt, const Settings *settings, const Message *message)
{
    bool is_picture = text_is(message->kind, "image") || text_is(message->kind, "sticker");
    if (!is_picture || !message->media_file || prompt->images->len >= MAX_IMAGES)
        return;
    g_autofree char *path = g_build_filename(settings->state, "media", message->media_file, NULL);
    g_autoptr(GBytes) bytes = file_read(path, NULL);
    g_autoptr(Document) picture =
        bytes ? document_read(settings, &(DocumentSource){bytes}, NULL) : NULL;
    if (!picture || !picture->image) {
        prompt_add_tagged(prompt, "chat_note", "That image is damaged and cannot be shown.");
        return;
    }
    g_ptr_array_add(prompt->images, g_bytes_ref(picture->image));
    g_ptr_array_add(prompt->image_files, g_strdup(message->media_file));
    prompt_taint(prompt, "an image");
}

void transcript_add_new(Prompt *prompt, const ToolContext *context, const GPtrArray *messages,
                        size_t max_tokens, int64_t first_call_at, GStrvBuilder *links)
{
    prompt_add(prompt, 0, "<chat_new>\n");
    for (guint i = 0; i < messages->len; i++) {
        const Message *message = messages->pdata[i];
        /* Several are batched only when they fit, so this cuts a message that came alone. */
        Rendering rendering = {context, message, message->quoted ? max_tokens / 2 : max_tokens,
                               clock_now() - message->sent_at<FRESH_MS, i> 0 &&
                                   message->stored_at > first_call_at};
        g_autofree char *text = render(&rendering);
        prompt_add(prompt, message->id, "%s", text);
        prompt_taint(prompt, rendering.taint);
        attach_image(prompt, context->settings, message);
        add_links(links, message->text);
        if (message->quoted &&
            messages_received_text(context->db, message->chat_id, message->quoted))
            add_links(links, message->quoted);
    }
    prompt_add(prompt, 0, "</chat_new>\n");
}
