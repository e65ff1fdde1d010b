/* What a Telegram message holds, whichever of its many forms it takes. */
#pragma once

#include "base/json.h"
#include "store/inbox.h"

typedef struct {
    Incoming body;  /* The kind (NULL for a service message), the text and the file. */
    GString *text;  /* What body.text points into. */
    GString *links; /* Those that hide behind labels, a "label: URL" a line. */
    GArray *files;  /* Of Incoming: those within rich text. */
} TelegramContent;

void telegram_content_clear(TelegramContent *content);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TelegramContent, telegram_content_clear)

/* Borrows from the message, which may be NULL. */
TelegramContent telegram_content_of(const cJSON *message);

/* Of a person, a contact or a chat. */
char *telegram_name_of(const cJSON *who);
/* Its text's or its caption's. */
const cJSON *telegram_entities_of(const cJSON *message);
