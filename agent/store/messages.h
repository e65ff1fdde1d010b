/* Stored messages, theirs and ours.
 *
 * A received one goes new -> queued -> taken (by a turn) -> done, or straight to done, and its
 * fate says why in words. "running" is a chat command that is changing files. */
#pragma once

#include "store/chats.h"

typedef enum {
    MESSAGE_ENCRYPTED,
    MESSAGE_NEW,
    MESSAGE_RUNNING,
    MESSAGE_QUEUED,
    MESSAGE_TAKEN,
    MESSAGE_DONE,
} MessageState;

typedef enum {
    MEDIA_NONE,
    MEDIA_REMOTE,
    MEDIA_WANTED,
    MEDIA_SAVED,
    MEDIA_FAILED,
} MediaState;

typedef struct {
    int64_t id, chat_id, turn_id;
    bool is_ours;
    char *sender, *sender_name;
    int64_t sent_at, stored_at, expires_at;
    char *kind, *text, *quoted; /* See Incoming; the kind may also be "deleted". */
    char *taint;                /* Set when the text is not the sender's own. */
    bool is_addressed, is_scheduled, in_history;
    char *answers;
    char *topic, *album; /* See Incoming. */
    char *media_ref, *media_type, *media_name;
    MediaState media_state;
    char *media_file, *media_problem;
    int64_t media_size;
    MessageState state;
} Message;

void message_free(Message *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Message, message_free)

Message *message_get(Db *db, int64_t id);
bool messages_exist(Db *db);

/* Lists are oldest first. */
GPtrArray *messages_in_state(Db *db, int64_t chat_id, MessageState state, int64_t limit);
/* The received messages that a turn answers. */
GPtrArray *messages_of_turn(Db *db, int64_t turn_id);
/* The last finished messages of the chat's present conversation. */
GPtrArray *messages_history(Db *db, const Chat *chat, int64_t limit);
/* The texts of the commands among the chat's last few messages, newest first. Only those that have
 * no turn, and came since a time and after the request of a turn (0 for none). */
GStrv messages_latest_commands(Db *db, int64_t chat_id, int64_t since, int64_t after_turn_id);
/* Whether the text stands in a message that was received in the chat. */
bool messages_received_text(Db *db, int64_t chat_id, const char *text);
/* How many messages the program has worded itself in the chat since a time. */
int64_t messages_count_own_words(Db *db, int64_t chat_id, int64_t since);
/* The ids of allowed chats that have a message in this state. */
GArray *messages_chats_with(Db *db, MessageState state);
/* When the chat's newest queued message was stored, and its oldest; false when there is none. */
bool messages_queued_span(Db *db, int64_t chat_id, int64_t *oldest, int64_t *newest);

void message_set_state(Db *db, int64_t id, MessageState state);
/* Has the next turn answer it, also when it has been finished as a command. */
void message_queue(Db *db, int64_t id);
void message_finish(Db *db, int64_t id, const char *fate, bool in_history);
void message_give_to_turn(Db *db, int64_t id, int64_t turn_id);
void messages_finish_turn(Db *db, int64_t turn_id, const char *fate, bool in_history);
/* Finishes the chat's unhandled messages before before_id. Returns how many there were. */
int64_t messages_drop_waiting(Db *db, int64_t chat_id, int64_t before_id, const char *fate,
                              bool in_history);
/* Stores the words heard in a voice note. */
void message_set_text(Db *db, int64_t id, const char *text);

typedef struct {
    const char *text; /* Markdown. */
    const char *taint;
    int64_t turn_id;
    bool in_history; /* Later prompts show it. */
    bool is_scheduled;
    /* For what belongs to no turn. Else, and unless it is scheduled, topic_in_hand() decides. */
    const char *topic;
    bool is_note;      /* Only for later prompts: nobody is sent it. */
    const char *shown; /* What the chat is sent, if that is not the text. */
} OwnMessage;

int64_t message_add_own(Db *db, int64_t chat_id, const OwnMessage *own, int64_t now);

/* Media is downloaded by the run, when a turn wants it. A deleted message takes no state but
 * NULL. */
void message_set_media(Db *db, int64_t id, MediaState state, const char *file, const char *problem);
GPtrArray *messages_wanting_media(Db *db);
/* Those whose file is saved, oldest first. */
GPtrArray *messages_with_media_before(Db *db, int64_t stored_before);
