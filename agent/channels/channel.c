#include "channels/channel.h"

#include "base/clock.h"
#include "base/text.h"

#define CHANNEL(name) extern const ChannelOps name##_channel;
#include "channels/channels.def"
#undef CHANNEL

const ChannelOps *const channels[] = {
#define CHANNEL(name) &name##_channel,
#include "channels/channels.def"
    NULL,
};

const ChannelOps *channel_named(const char *name)
{
    const ChannelOps *const *ops = channels;
    while (*ops && !text_is((*ops)->name, name))
        ops++;
    return *ops;
}

const ChannelOps *channel_of(const Chat *chat)
{
    return channel_named(chat->channel);
}

bool channel_wait(int first, int second, int64_t deadline, GCancellable *cancel)
{
    GPollFD watched[] = {
        {first, G_IO_IN}, {second, G_IO_IN}, {g_cancellable_get_fd(cancel), G_IO_IN}};
    g_poll(watched, G_N_ELEMENTS(watched), clock_left_ms(deadline));
    g_cancellable_release_fd(cancel);
    return watched[0].revents;
}

bool channel_is_set_up(const ChannelOps *ops, const Settings *settings)
{
    GStrv people = NULL, groups = NULL;
    return ops->lists(settings, &people, &groups);
}

void channels_apply_lists(Db *db, const Settings *settings)
{
    for (const ChannelOps *const *ops = channels; *ops; ops++) {
        GStrv people = NULL, groups = NULL;
        if (!(*ops)->lists(settings, &people, &groups))
            people = groups = NULL;
        if ((*ops)->is_local)
            chats_allow_local(db, (*ops)->name, clock_now());
        else
            chats_allow(db, (*ops)->name, people, groups, clock_now());
    }
}
