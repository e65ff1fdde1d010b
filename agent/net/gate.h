/* The gate: an HTTP proxy that is a sandbox's only network. */
#pragma once

#include "base/file.h"

typedef struct {
    /* As gate_host() gives them. One without a port stands for all its ports. NULL allows any. */
    GStrv hosts;
    /* "host:port" entries that may be at a private address, as in FETCH_ALLOW_HOSTS. May be NULL.
     */
    GStrv private_hosts;
} GateRules;

/* "host" or "host:port" in lower-case ASCII, from either of those or a URL. NULL for other text. */
char *gate_host(const char *typed);

typedef struct Gate Gate;

/* Starts serving once a listening socket has come through gate_door(). Borrows the rules. */
Gate *gate_open(const GateRules *rules, GError **error);
/* Borrowed, for the process that calls gate_listen(). */
Fd gate_door(const Gate *gate);
/* Cuts all connections and frees the gate. Returns what it refused and why, one a line, or NULL. */
char *gate_close(Gate *gate);

/* Inside the sandbox: listens on its loopback and hands that socket out through the door. */
bool gate_listen(Fd door, GError **error);
#define GATE_PORT 3128
#define GATE_URL "http://127.0.0.1:" G_STRINGIFY(GATE_PORT)
