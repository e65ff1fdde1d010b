/* The owner's chat in a terminal. `cronclaw chat` stores what is typed; this prints the rest. */
#include "base/clock.h"
#include "base/text.h"
#include "channels/channel.h"
#include "markup/markup.h"

#include <stdio.h>
#include <unistd.h>

#define TERMINAL_CHANNEL "terminal"

static bool lists(G_GNUC_UNUSED const Settings *settings, G_GNUC_UNUSED GStrv *people,
                  G_GNUC_UNUSED GStrv *groups)
{
    return true;
}

static GStrv format(const char *markdown, G_GNUC_UNUSED bool has_attachment)
{
    return markup_render(markdown, MARKUP_PLAIN, G_MAXINT);
}

static Channel *open_terminal(G_GNUC_UNUSED const Settings *settings, G_GNUC_UNUSED Db *db,
                              G_GNUC_UNUSED GCancellable *cancel, G_GNUC_UNUSED GError **error)
{
    return g_memdup2(&(Channel){channel_named(TERMINAL_CHANNEL)}, sizeof(Channel));
}

static bool receive(G_GNUC_UNUSED Channel *self, bool wait, GCancellable *cancel,
                    G_GNUC_UNUSED GError **error)
{
    if (wait)
        channel_wait(-1, -1, NEVER, cancel);
    return true;
}

static void print_with_coloured_diff(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        int colour = g_str_has_prefix(*line, "+ ") ? 32 : g_str_has_prefix(*line, "− ") ? 31 : 0;
        if (colour)
            printf("\033[%dm%s\033[0m\n", colour, *line);
        else
            puts(*line);
    }
}

static SendResult print(G_GNUC_UNUSED Channel *self, G_GNUC_UNUSED Db *db,
                        G_GNUC_UNUSED const Chat *chat, const Outgoing *part,
                        G_GNUC_UNUSED SendReceipt *receipt, G_GNUC_UNUSED GCancellable *cancel,
                        GError **error)
{
    if (part->file) {
        g_autofree char *name = text_one_line(part->file_name, 200);
        printf("[%s is in the workspace] ", name);
    }
    if (part->question_id && isatty(STDOUT_FILENO))
        print_with_coloured_diff(part->text);
    else
        puts(part->text);
    if (fflush(stdout) == 0)
        return SEND_ACKED;
    fail_errno(error, "cannot print");
    return SEND_RETRY;
}

static void close_terminal(Channel *self)
{
    g_free(self);
}

const ChannelOps terminal_channel = {
    .name = TERMINAL_CHANNEL,
    .lists = lists,
    .format = format,
    .is_local = true,
    .open = open_terminal,
    .receive = receive,
    .send = print,
    .close = close_terminal,
};
