/* Fetches the media that turns have asked for (channels/media.h). */
#pragma once

#include "poll/channel_thread.h"

/* under_way holds the ids of the messages being fetched, from pass to pass. */
void downloads_tend(Run *run, ChannelThread *thread, GHashTable *under_way);
