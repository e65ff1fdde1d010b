#include "turn/soul.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

#include <string.h>

const SoulFile soul_files[] = {
    {"soul/AGENTS.md"},
    {"soul/SOUL.md", .is_persona = true},
    {"soul/IDENTITY.md", .is_persona = true},
    {"soul/USER.md", .is_private = true},
    {"contacts.md", .is_private = true},
    {0},
};

char *soul_read(const Settings *settings, const SoulFile *file, GError **error)
{
    g_autofree char *path = settings_home_path(settings, file->path);
    const char *built_in = embedded_text(file->path);
    return file_read_text(path, built_in ? built_in : "", error);
}

bool soul_file_is_visible(const Settings *settings, const SoulFile *file, bool is_guest)
{
    if (!is_guest || file->is_private)
        return !is_guest;
    g_autofree char *text = soul_read(settings, file, NULL);
    return !text || !strstr(text, SOUL_PRIVATE_MARK);
}

static char *text_for(const Settings *settings, const SoulFile *file, bool is_guest,
                      bool is_for_planner, GError **error)
{
    if ((is_guest && file->is_private) || (is_for_planner && file->is_persona))
        return g_strdup("");
    char *text = soul_read(settings, file, error);
    if (text && is_guest && strstr(text, SOUL_PRIVATE_MARK))
        text_replace(&text, embedded_text(file->path));
    /* The built-in rules are about answering, and say nothing of what this owner wants. */
    if (is_for_planner && text && text_is(text, embedded_text(file->path)))
        *text = '\0';
    return text;
}

/* The largest share for each text with which they all fit. */
static size_t fair_share(const GPtrArray *texts, size_t max_tokens)
{
    for (size_t share = max_tokens;; share = share * 9 / 10) {
        size_t total = 0;
        for (guint i = 0; i < texts->len; i++)
            total += MIN(share, text_tokens(texts->pdata[i]));
        if (total <= max_tokens)
            return share;
    }
}

char *soul_text(const Settings *settings, bool is_guest, bool is_for_planner, size_t max_tokens,
                GError **error)
{
    g_autoptr(GRegex) comment = g_regex_new("<!--.*?-->", G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (const SoulFile *file = soul_files; file->path; file++) {
        g_autofree char *text = text_for(settings, file, is_guest, is_for_planner, error);
        char *bare = text ? g_regex_replace_literal(comment, text, -1, 0, "", 0, error) : NULL;
        if (!bare)
            return NULL;
        g_ptr_array_add(texts, g_strstrip(bare));
    }

    size_t share = fair_share(texts, max_tokens);
    GString *soul = g_string_new(NULL);
    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *name = g_path_get_basename(soul_files[i].path);
        g_autofree char *clipped = text_clip_tokens(texts->pdata[i], share);
        if (*clipped)
            g_string_append_printf(soul, "# === %s ===\n%s\n\n", name, clipped);
        if (!text_is(clipped, texts->pdata[i])) {
            g_string_append(soul, "[The rest of that file did not fit.]\n\n");
            log_warn("  %s is cut to fit the model's window; shorten it or raise CONTEXT_TOKENS",
                     name);
        }
    }
    return g_string_free(soul, false);
}
