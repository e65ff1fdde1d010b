/* A chat's present conversation: a summary of what is older, then its entries in a fixed order. */
#pragma once

#include "store/chats.h"

typedef struct {
    int64_t id, turn_id;
    int64_t message_id, call_id; /* One of them is 0. */
    int64_t calls_in_turn;
    bool shows_messages; /* The call's result holds stored messages, perhaps of other chats. */
} ConversationEntry;

typedef struct {
    int64_t id, through_id; /* It stands for the entries up to that one. */
    char *text, *taint;
} Summary;

void conversation_entry_free(ConversationEntry *entry);
void summary_free(Summary *summary);

/* Appends the messages that have been finished since the last time, with their turns' calls. */
void conversation_catch_up(Db *db, const Chat *chat);

/* A chat that is no longer an owner's gets neither the summary nor the calls from before. */
Summary *conversation_summary(Db *db, const Chat *chat, bool is_guest);
/* The latest entries after that one, oldest first. */
GPtrArray *conversation_entries(Db *db, const Chat *chat, bool is_guest, int64_t after_id,
                                int64_t limit);
void conversation_add_summary(Db *db, const Chat *chat, bool is_guest, const Summary *summary);
