#include "base/error.h"

#include "base/text.h"

#include <errno.h>

G_DEFINE_QUARK(cronclaw, claw_error)

bool fail(GError **error, const char *format, ...)
{
    g_autofree char *message = TEXT_FORMATTED(format);
    return fail_as(error, ERROR_FAILED, "%s", message);
}

bool fail_as(GError **error, ErrorCode code, const char *format, ...)
{
    g_autofree char *message = TEXT_FORMATTED(format);
    g_set_error_literal(error, CLAW_ERROR, (int)code, message);
    return false;
}

bool fail_errno(GError **error, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    g_autofree char *message = TEXT_FORMATTED(format);
    return fail(error, "%s: %s", message, cause);
}

bool error_is(const GError *error, ErrorCode code)
{
    return g_error_matches(error, CLAW_ERROR, (int)code);
}
