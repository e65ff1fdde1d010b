/* What a client asks of the gate: a CONNECT, or a plain request for a whole http URL. */
#pragma once

#include "base/error.h"

#include <gio/gio.h>

typedef struct {
    char *host;      /* As a resolver takes it. */
    char *name;      /* As in a URL: an IPv6 address has brackets. */
    char *authority; /* "name:port". */
    uint16_t port;
    bool names_port; /* It is not the default of http or https. */
} GateTarget;

void gate_target_clear(GateTarget *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GateTarget, gate_target_clear)

/* From a URL, "host" or "host:port". */
bool gate_target_parse(const char *text, GateTarget *target);

typedef struct {
    GateTarget target;
    bool is_tunnel;
    GString *onward; /* What to send to the server first. */
} GateRequest;

void gate_request_clear(GateRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GateRequest, gate_request_clear)

/* False without an error when the client left before it had asked. */
bool gate_request_read(GSocket *client, GCancellable *cancellable, GateRequest *request,
                       GError **error);
