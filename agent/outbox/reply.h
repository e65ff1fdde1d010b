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
/* The paragraph that ends a question, with its choices or its code. */
char *reply_how_to_answer(const Question *question);

/* The owner's most recently active chat, preferring healthy channels and avoiding the named one
 * (which may be NULL). NULL when there is none. */
Chat *reply_owner_chat(Db *db, const Settings *settings, const char *avoided_channel);
/* Tells the owner in that chat, and logs it. text is plain. */
void reply_notify_owner(Db *db, const Settings *settings, const char *avoided_channel,
                        const char *text);
/* The same for what waits in store/notices.h. */
void reply_queue_notices(Db *db, const Settings *settings);
