#include "base/text.h"
#include "inbox/commands/command.h"
#include "skills/consent.h"
#include "skills/report.h"

static char *run(const CommandCall *call, GError **error)
{
    if (!*call->argument)
        return skills_report_text(call->db, call->settings, true);
    g_autofree char *report =
        skills_change_consent(call->db, call->settings, call->argument, error);
    return report ? text_as_markdown(report) : NULL;
}

const Command skills_command = {.name = "skills",
                                .usage = SKILL_CONSENT_USAGE,
                                .help = "The skills, their permissions and your consent",
                                .run = run,
                                .way_back = "Use /skills allow or /skills revoke.",
                                .runs_unlocked = true};
