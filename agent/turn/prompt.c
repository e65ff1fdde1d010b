#include "turn/prompt.h"

#include "base/text.h"
#include "safety/fence.h"

static void clear_piece(void *piece)
{
    g_free(((Piece *)piece)->text);
}

Prompt *prompt_new(void)
{
    Prompt *prompt = g_new(Prompt, 1);
    *prompt = (Prompt){g_string_new(NULL), g_array_new(false, false, sizeof(Piece)),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                       g_ptr_array_new_with_free_func(g_free), NULL};
    g_array_set_clear_func(prompt->pieces, clear_piece);
    return prompt;
}

void prompt_free(Prompt *prompt)
{
    g_string_free(prompt->system, true);
    g_array_unref(prompt->pieces);
    g_ptr_array_unref(prompt->images);
    g_ptr_array_unref(prompt->image_files);
    g_free(prompt->taint);
    g_free(prompt);
}

void prompt_add(Prompt *prompt, int64_t message_id, const char *format, ...)
{
    Piece piece = {TEXT_FORMATTED(format), message_id};
    g_array_append_val(prompt->pieces, piece);
}

void prompt_add_piece(Prompt *prompt, Piece piece)
{
    g_array_append_val(prompt->pieces, piece);
}

void prompt_insert(Prompt *prompt, guint index, Prompt *other)
{
    gsize count = 0;
    g_autofree Piece *pieces = g_array_steal(other->pieces, &count);
    g_array_insert_vals(prompt->pieces, index, pieces, (guint)count);
    for (guint i = 0; i < other->images->len; i++)
        g_ptr_array_add(prompt->images, g_bytes_ref(other->images->pdata[i]));
    for (guint i = 0; i < other->image_files->len; i++)
        g_ptr_array_add(prompt->image_files, g_strdup(other->image_files->pdata[i]));
    prompt_taint(prompt, other->taint);
}

void prompt_add_tagged(Prompt *prompt, const char *tag, const char *text)
{
    if (!text_is_set(text))
        return;
    g_autofree char *fenced = fence_text(text);
    prompt_add(prompt, 0, "<%s>%s</%s>\n", tag, fenced, tag);
}

void prompt_taint(Prompt *prompt, const char *source)
{
    if (!prompt->taint)
        prompt->taint = g_strdup(source);
}

static char *join(const Prompt *prompt, guint from, guint to)
{
    GString *text = g_string_new(NULL);
    for (guint i = from; i < to; i++)
        g_string_append(text, g_array_index(prompt->pieces, Piece, i).text);
    return g_string_free(text, false);
}

char *prompt_text(const Prompt *prompt)
{
    return join(prompt, 0, prompt->pieces->len);
}

/* A provider looks back only so many blocks for the last request's mark, so calls share one. */
GStrv prompt_split(const Prompt *prompt, char **rest)
{
    g_autoptr(GStrvBuilder) blocks = g_strv_builder_new();
    const Piece *pieces = (const Piece *)(void *)prompt->pieces->data;
    for (guint from = 0, to = 1; to <= prompt->stable_pieces; to++) {
        if (to < prompt->stable_pieces && pieces[from].call_id && pieces[to].call_id)
            continue;
        g_autofree char *block = join(prompt, from, to);
        g_strv_builder_add(blocks, block);
        from = to;
    }
    *rest = join(prompt, prompt->stable_pieces, prompt->pieces->len);
    return g_strv_builder_end(blocks);
}

size_t prompt_tokens(const Prompt *prompt)
{
    g_autofree char *text = prompt_text(prompt);
    return text_tokens(prompt->system->str) + text_tokens(text);
}

size_t prompt_room(const Prompt *prompt, size_t budget_tokens)
{
    size_t used = prompt_tokens(prompt);
    return budget_tokens - MIN(budget_tokens, used);
}
