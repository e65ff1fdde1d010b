#include "cli/setup/doctor.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"
#include "channels/channel.h"
#include "cli/setup/model_trial.h"
#include "engines/transcribe.h"
#include "inbox/condition.h"
#include "mcp/servers.h"
#include "search/search.h"
#include "skills/skills.h"
#include "store/health.h"
#include "store/variables.h"
#include "turn/model_choice.h"
#include "turn/soul.h"
#include "workspace/stage.h"

#include <sys/stat.h>

#define LOW_DISK_BYTES 1000000000

static void say_outcome(Doctor *doctor, const char *description, const GError *problem)
{
    doctor_say(doctor, problem ? FINDING_FAILURE : FINDING_OK, "%s",
               problem ? problem->message : description);
}

static void check_settings(Doctor *doctor)
{
    g_autofree char *path = settings_home_path(doctor->settings, ".env");
    struct stat status;
    if (stat(path, &status) != 0)
        doctor_say(doctor, FINDING_FAILURE, "there is no %s; run `cronclaw init`", path);
    else if (status.st_mode & (S_IRWXG | S_IRWXO))
        doctor_say(doctor, FINDING_FAILURE, "others can get at your keys; run `chmod 600 %s`",
                   path);
    else
        doctor_say(doctor, FINDING_OK, "%s is valid and private", path);
    if (variable_int(doctor->db, VARIABLE_PANIC))
        doctor_say(doctor, FINDING_WARNING, "panic is on, so nothing acts; run `cronclaw resume`");
}

static bool is_allowed_somewhere(const Settings *settings, const char *key)
{
    for (const ChannelOps *const *ops = channels; *ops; ops++) {
        GStrv people = NULL, groups = NULL;
        if ((*ops)->lists(settings, &people, &groups) &&
            ((people && settings_lists(people, key)) || (groups && settings_lists(groups, key))))
            return true;
    }
    return false;
}

static bool are_all_allowed(Doctor *doctor, const char *setting, GStrv keys)
{
    bool are_allowed = true;
    for (char **key = keys; *key; key++) {
        if (is_allowed_somewhere(doctor->settings, *key))
            continue;
        are_allowed = false;
        const char *list = NULL;
        for (const ChannelOps *const *ops = channels; *ops && !list; ops++)
            list = (*ops)->list_for ? (*ops)->list_for(*key) : NULL;
        doctor_say(doctor, FINDING_WARNING,
                   "%s is in %s, but no channel that is set up allows it; add it to %s, and set up "
                   "that channel",
                   *key, setting, list);
    }
    return are_allowed;
}

static void check_people(Doctor *doctor)
{
    const Settings *settings = doctor->settings;
    if (!*settings->owners)
        doctor_say(doctor, FINDING_WARNING,
                   "OWNERS is empty, so only the terminal has your files and memory; `cronclaw "
                   "init` adds your phone");
    else if (are_all_allowed(doctor, "OWNERS", settings->owners))
        doctor_say(doctor, FINDING_OK, "every owner can reach the agent");
    are_all_allowed(doctor, "LISTEN_ONLY", settings->listen_only);
}

static void check_soul(Doctor *doctor)
{
    g_autoptr(GError) problem = NULL;
    g_autofree char *text = soul_text(doctor->settings, false, false, G_MAXINT, &problem);
    g_autofree char *size = text ? g_strdup_printf("about %zu tokens", text_tokens(text)) : NULL;
    model_refresh(doctor->db, doctor->settings);
    Model model = model_in_use(doctor->db, doctor->settings);
    if (text && text_tokens(text) > (size_t)model.engine->input_tokens(&model) / 2)
        doctor_say(doctor, FINDING_WARNING,
                   "%s is more than half of the model's window, so the longest files are cut; "
                   "shorten them, or give the model a larger window",
                   size);
    else
        say_outcome(doctor, size, problem);
}

static void check_disk(Doctor *doctor)
{
    uint64_t bytes = file_free_bytes(doctor->settings->state);
    g_autofree char *size = g_format_size(bytes);
    if (bytes >= LOW_DISK_BYTES)
        doctor_say(doctor, FINDING_OK, "%s free", size);
    else
        doctor_say(doctor, bytes < NEARLY_FULL_BYTES ? FINDING_FAILURE : FINDING_WARNING,
                   "only %s is free for %s; make room, or lower RETENTION_DAYS", size,
                   doctor->settings->state);
}

static void check_one_model(Doctor *doctor, Model model)
{
    g_autoptr(GError) problem = NULL;
    g_autofree char *found = model.engine->check(&model, &problem);
    say_outcome(doctor, found, problem);
    if (!found || !doctor->is_live)
        return;
    g_autofree char *tried = model_trial(model, &problem);
    say_outcome(doctor, tried, problem);
}

static void check_model(Doctor *doctor)
{
    const Settings *settings = doctor->settings;
    check_one_model(doctor, model_preferred(doctor->db, settings));
    doctor->subject = "fallback";
    if (settings->fallback_model)
        check_one_model(doctor, model_named(settings, settings->fallback_model));
}

static void check_channel(Doctor *doctor, const ChannelOps *ops)
{
    const char *name = doctor->subject = ops->name;
    g_autoptr(Health) health = health_get(doctor->db, name);
    if (doctor->is_served && health->problem) {
        doctor_say(doctor, FINDING_FAILURE, "`cronclaw serve` reports: %s", health->problem);
        return;
    }
    g_autoptr(GError) problem = NULL;
    g_autofree char *found = ops->check(doctor->settings, doctor->db, &problem);
    say_outcome(doctor, found, problem);
    /* Whatever was wrong has been mended, so the next run need not sit out its back-off. */
    if (found && health->problem)
        health_reset(doctor->db, name);
    if (ops->store_webhook && !doctor->is_served)
        doctor_say(doctor, FINDING_WARNING, "messages arrive only while `cronclaw serve` runs");
}

static void check_channels(Doctor *doctor)
{
    for (const ChannelOps *const *ops = channels; *ops; ops++)
        if ((*ops)->check && channel_is_set_up(*ops, doctor->settings))
            check_channel(doctor, *ops);
}

static void check_sandbox(Doctor *doctor)
{
    g_autoptr(GError) problem = NULL;
    bool has_overlay = false;
    g_autofree char *found = stage_check_sandbox(doctor->settings, &has_overlay, &problem);
    if (found && !has_overlay)
        doctor_say(doctor, FINDING_WARNING, "%s", found);
    else
        say_outcome(doctor, found, problem);
    for (char **path = doctor->settings->shell_read_paths; *path; path++)
        if (!g_file_test(*path, G_FILE_TEST_EXISTS))
            doctor_say(doctor, FINDING_WARNING, "there is no %s; correct SHELL_READ_PATHS", *path);
}

static void check_search(Doctor *doctor)
{
    g_autoptr(GError) problem = NULL;
    g_autofree char *found = search_check(doctor->db, doctor->settings, &problem);
    say_outcome(doctor, found, problem);
}

static void check_git(Doctor *doctor)
{
    ProcessSpec spec = {(const char *[]){"git", "--version", NULL}};
    g_autoptr(GBytes) version = process_output(&spec, NULL, MINUTE_MS, FILE_MAX_TEXT_BYTES, NULL);
    if (version)
        doctor_say(doctor, FINDING_OK, "%s", (const char *)g_bytes_get_data(version, NULL));
    else
        doctor_say(doctor, FINDING_FAILURE, "writing files and /undo need git; install it");
}

static void check_skills(Doctor *doctor)
{
    g_autoptr(GPtrArray) skills = skills_load(doctor->settings);
    guint usable = 0;
    ARRAY_EACH (const Skill, skill, skills) {
        if (skill->problem)
            doctor_say(doctor, FINDING_WARNING, "%s is skipped until you mend it: %s", skill->name,
                       skill->problem);
        usable += !skill->problem;
    }
    doctor_say(doctor, FINDING_OK, "%u ready", usable);
}

static void check_mcp(Doctor *doctor)
{
    g_autoptr(cJSON) servers = mcp_check(doctor->settings, doctor->db);
    JSON_EACH (server, servers) {
        const char *problem = json_text(server, "problem");
        g_autofree char *line = mcp_health_describe(server);
        bool says_remedy = !problem || strstr(problem, "cronclaw mcp login");
        doctor_say(doctor, problem ? FINDING_FAILURE : FINDING_OK, "%s%s", line,
                   says_remedy ? ""
                               : ". Correct .mcp.json; under cron, a command needs its full path");
    }
}

static bool is_program(const Settings *settings, const char *name)
{
    g_autofree char *path =
        strchr(name, '/') ? g_canonicalize_filename(name, settings->home) : g_strdup(name);
    g_autofree char *found = g_find_program_in_path(path);
    return found;
}

static void check_voice(Doctor *doctor)
{
    const Settings *settings = doctor->settings;
    g_auto(GStrv) argv = NULL;
    if (settings->transcribe_command &&
        !(g_shell_parse_argv(settings->transcribe_command, NULL, &argv, NULL) &&
          is_program(settings, *argv)))
        doctor_say(doctor, FINDING_FAILURE,
                   "TRANSCRIBE_COMMAND does not begin with a program that cron can start; give its "
                   "full path");
    else if (transcribe_is_set_up(settings))
        doctor_say(doctor, FINDING_OK, "voice notes go to %s",
                   argv ? *argv : settings->transcribe_url);
    else
        doctor_say(doctor, FINDING_OK,
                   "voice notes are not transcribed; TRANSCRIBE_COMMAND or TRANSCRIBE_URL turns "
                   "that on");
}

/* What only real use shows. The other kinds of part have just been tried afresh. */
static void check_health(Doctor *doctor)
{
    static const char *const kinds[] = {"clock", "model", "send", "job", NULL};
    g_autoptr(GPtrArray) parts = condition_list(doctor->db, doctor->settings);
    ARRAY_EACH (const Part, part, parts) {
        bool is_forsaken = part->state == PART_STALE && part->worked_at;
        if (is_forsaken || (part->problem && g_strv_contains(kinds, part->kind)))
            doctor_say(doctor, part->is_urgent ? FINDING_FAILURE : FINDING_WARNING, "%s: %s. %s",
                       part->name, part->problem, part->advice);
    }
}

const DoctorCheck doctor_checks[] = {
    {"settings", check_settings},
    {"people", check_people},
    {"soul", check_soul},
    {"disk", check_disk},
    {"model", check_model},
    {"channels", check_channels},
    {"sandbox", check_sandbox},
    {"git", check_git},
    {"skills", check_skills},
    {"mcp", check_mcp},
    {"search", check_search},
    {"mail", doctor_check_mail},
    {"calendar", doctor_check_calendar},
    {"voice", check_voice},
    {"health", check_health},
    {0},
};
