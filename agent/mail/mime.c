#include "mail/mime.h"

void mime_prepare(void)
{
    static gsize is_ready;
    if (g_once_init_enter(&is_ready)) {
        g_mime_init();
        g_once_init_leave(&is_ready, 1);
    }
}
