/* The context of one request to an engine, in pieces that the recorder stores once each. */
#pragma once

#include "store/recording.h"

typedef struct {
    GString *system;
    GArray *pieces;         /* Of Piece. */
    GPtrArray *images;      /* Of GBytes. */
    GPtrArray *image_files; /* Their names in state/media. */
    char *taint;            /* The first source of untrusted text. */
    guint stable_pieces;    /* The first so many will begin the next request too. */
} Prompt;

Prompt *prompt_new(void);
void prompt_free(Prompt *prompt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Prompt, prompt_free)

/* The arguments must already be fenced (safety/fence.h). */
void prompt_add(Prompt *prompt, int64_t message_id, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Takes over the text. */
void prompt_add_piece(Prompt *prompt, Piece piece);
/* Moves in the pieces of another, before the one at that index, and its images and taint. */
void prompt_insert(Prompt *prompt, guint index, Prompt *other);
/* Adds <tag>text</tag> for any text; nothing when it is NULL or empty. */
void prompt_add_tagged(Prompt *prompt, const char *tag, const char *text);
/* source may be NULL. */
void prompt_taint(Prompt *prompt, const char *source);

char *prompt_text(const Prompt *prompt);
/* The stable pieces as EngineRequest.history; rest is set to the text after them. */
GStrv prompt_split(const Prompt *prompt, char **rest);
size_t prompt_tokens(const Prompt *prompt);
/* What is left of a budget after the system prompt and the pieces. */
size_t prompt_room(const Prompt *prompt, size_t budget_tokens);
