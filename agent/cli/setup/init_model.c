#include "cli/setup/init.h"

#include "base/setting_table.h"
#include "base/text.h"
#include "cli/setup/foreground.h"
#include "cli/setup/model_trial.h"

#include <stdio.h>

#define TOKEN "CLAUDE_CODE_OAUTH_TOKEN"
#define KEY "ANTHROPIC_API_KEY"
#define INSTALL_COMMAND "curl -fsSL https://claude.ai/install.sh | bash"

static void run_for_user(const char *const *argv)
{
    g_autoptr(GError) problem = NULL;
    if (!foreground_run(NULL, argv, &problem))
        printf("  %s\n", problem->message);
}

/* Where a turn would find it, given this shell's PATH. */
static char *find_cli(const char *home, const char *name)
{
    return name ? claude_find_program(name, home, g_getenv("PATH")) : NULL;
}

static char *find_or_install_cli(Interview *interview, const char *home)
{
    char *program = find_cli(home, interview_value(interview, "CLAUDE_BIN"));
    program = program ? program : find_cli(home, "claude");
    if (program)
        return program;
    interview_explain(
        interview, "The claude CLI is not installed. Anthropic's installer is: " INSTALL_COMMAND);
    if (interview_confirm(interview, "Run it now?", false))
        run_for_user((const char *[]){"sh", "-c", INSTALL_COMMAND, NULL});
    program = find_cli(home, "claude");
    if (!program)
        interview_tell(interview, "There will be no answers until the claude CLI is installed.");
    return program;
}

static const char *present_sign_in(const Interview *interview, bool is_first_time)
{
    if (interview_value(interview, KEY))
        return "key";
    return interview_value(interview, TOKEN) || is_first_time ? "token" : "login";
}

static void ask_sign_in(Interview *interview, const char *program, bool is_first_time)
{
    interview_explain(
        interview,
        "The CLI signs in with one of these:\n"
        "  token  from `claude setup-token`, for a Claude subscription\n"
        "  key    an Anthropic API key\n"
        "  login  what the CLI already has. It tells the model your e-mail address, so\n"
        "         friends and groups get no answers\n"
        "Anthropic's terms mean a subscription for one person's ordinary use, and it may\n"
        "limit or close one that is used otherwise. For a household or guests, use a key:\n"
        "https://code.claude.com/docs/en/legal-and-compliance");
    g_autofree char *way =
        interview_ask(interview, &(Query){.text = "Sign in with",
                                          .offer = present_sign_in(interview, is_first_time),
                                          .choices = (const char *[]){"token", "key", "login", 0}});
    bool by_token = text_is(way, "token"), by_key = text_is(way, "key");
    if (by_token && program && !interview_value(interview, TOKEN) &&
        interview_confirm(interview, "Run `claude setup-token` now, to get one?", false))
        run_for_user((const char *[]){program, "setup-token", NULL});
    if (by_token || by_key)
        interview_ask_setting(interview, (Query){by_key ? KEY : TOKEN, by_key ? "API key" : "Token",
                                                 .is_secret = true, .is_optional = true});
    bool is_skipped = (by_token || by_key) && !interview_value(interview, by_key ? KEY : TOKEN);
    if (is_skipped) {
        interview_tell(interview, "No key or token was given, so the CLI signs in as before.");
        return;
    }
    /* A key would win over a token, and either over the login. */
    if (!by_key)
        interview_set(interview, KEY, NULL);
    if (!by_key && !by_token)
        interview_set(interview, TOKEN, NULL);
}

void init_model(Interview *interview, const char *home, const char *engine, const char *model)
{
    bool is_first_time = !interview_value(interview, "ENGINE");
    interview_explain(
        interview,
        "\nThe model runs through the claude CLI, or on an OpenAI-compatible server such as "
        "Ollama.");
    interview_ask_setting(interview, (Query){"ENGINE", "Engine", setting_named("ENGINE")->fallback,
                                             (const char *[]){"claude", "openai", NULL}, engine});
    if (text_is(interview_value(interview, "ENGINE"), "openai")) {
        interview_ask_setting(
            interview, (Query){"LLM_BASE_URL", "Server", setting_named("LLM_BASE_URL")->fallback});
        interview_ask_setting(
            interview,
            (Query){"LLM_MODEL", "Model", setting_named("LLM_MODEL")->fallback, .given = model});
        interview_ask_setting(interview, (Query){"OPENAI_API_KEY", "API key, if it needs one",
                                                 .is_secret = true, .is_optional = true});
    } else if (interview_value(interview, "ENGINE")) {
        g_autofree char *program = find_or_install_cli(interview, home);
        if (program)
            interview_set(interview, "CLAUDE_BIN", program);
        interview_ask_setting(
            interview,
            (Query){"CLAUDE_MODEL", "Model: haiku, sonnet or opus, from cheap to costly",
                    is_first_time ? "sonnet" : NULL, .given = model, .is_optional = true});
        ask_sign_in(interview, program, is_first_time);
    }
}

void init_try_model(Interview *interview, const Settings *settings, bool is_attended)
{
    Model model = model_named(settings, NULL);
    printf("The model is %s.\n",
           *model.name ? model.name : "the CLI's own choice, which with a key is the costly Opus");
    if (!interview_confirm(interview, "Try it now, with one small request?", is_attended))
        return;
    g_autoptr(GError) problem = NULL;
    g_autofree char *line = model_trial(model, &problem);
    printf("  %s\n", line ? line : problem->message);
    if (!line)
        puts("  There will be no useful answers until that is mended.");
}
