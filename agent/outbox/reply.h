/* Queues what we say. Call these inside the transaction that decides it. */
#pragma once

#include "store/messages.h"
#include "store/questions.h"

/* Stores the message and its parts. A listen-only chat gets nothing. */
void reply_queue(Db *db, const Settings *settings, const Chat *chat, const OwnMessage *message);
/* The program's own words, in Markdown; later prompts do not show them. */
void reply_say(Db *db, const Settings *settings, const Chat *chat, const char *markdown);
/* path is a private copy, which is removed once sent. */
void reply_send_file(Db *db, const Settings *settings, const Chat *chat, const char *path,
                     const char *file_name, const char *caption);
/* Stores the question (see question_add()) and queues it, with its choices spelled out. */
void reply_ask(Db *db, const Settings *settings, const Chat *chat, const Question *question);
/* Shows an open question once more, after a line of Markdown that says why. */
void reply_ask_again(Db *db, const Settings *settings, const Chat *chat, const Question *question,
                     const char *why);

/* Logs what waits in store/notices.h, and queues it in the best of the owner's chats. */
void reply_queue_notices(Db *db, const Settings *settings);
/* Whether a notice could go by another channel than this. */
bool reply_reaches_owner_without(Db *db, const Settings *settings, const char *channel);
