/* Reading what people and models type: answers, commands and arguments. */
#include "calls/arguments.h"
#include "inbox/answer_words.h"
#include "inbox/commands/command.h"

#include "table.h"

typedef struct {
    const char *name, *text, *choices, *choice;
} AnswerCase;

static const AnswerCase answers[] = {
    {"yes", "yes", "yes no", "yes"},
    {"capital", "Y", "yes no", "yes"},
    {"exclaimed", " Yes, please! ", "yes no", "yes"},
    {"ok", "OK.", "yes no", "yes"},
    {"accented", "Não", "yes no", "no"},
    {"contraction", "don’t", "yes no", "no"},
    {"thumb", "👍🏽", "yes no", "yes"},
    {"thumb-down", "👎", "yes no", "no"},
    {"first", "1", "yes no always", "yes"},
    {"second", "2.", "yes no always", "no"},
    {"third", "3", "yes no always", "always"},
    {"third-of-two", "3", "yes no", NULL},
    {"always-not-offered", "always", "yes no", "yes"},
    {"later", "later", "yes no later", "later"},
    {"later-not-offered", "not now", "yes no", "no"},
    {"command", "/approve", "yes no", "yes"},
    {"question", "ok?", "yes no", NULL},
    {"condition", "yes but in b.md", "yes no", NULL},
    {"both", "yes no", "yes no", NULL},
    {"word-made-of-answers", "yesok", "yes no", NULL},
    {"negative-number", "-1", "yes no", NULL},
    {"other-emoji", "😀", "yes no", NULL},
    {"only-dots", "...", "yes no", NULL},
    {"hindi", "हाँ", "yes no", "yes"},
    {"hindi-no", "नहीं।", "yes no", "no"},
    {"arabic", "نعم", "yes no", "yes"},
    {"russian", "Да, давай", "yes no", "yes"},
    {"indonesian", "tidak, terima kasih", "yes no", "no"},
    {"turkish", "Hayır", "yes no", "no"},
    {"no-number-for-a-code", "1", "no", NULL},
    {"empty", "", "yes no", NULL},
};

static void check_answer(const void *data)
{
    const AnswerCase *row = data;
    g_assert_cmpstr(answer_choice(row->text, row->choices), ==, row->choice);
}

typedef struct {
    const char *name, *text, *command, *argument;
} CommandCase;

static const CommandCase typed_commands[] = {
    {"bare", "/help", "help", ""},
    {"capitalised", " /Undo  2 ", "undo", "2"},
    {"addressed", "/stop@beto_bot", "stop", ""},
    {"several-lines", "/plan\nread a\nwrite b", "plan", "read a\nwrite b"},
    {"path", "/etc/hosts is broken", NULL, NULL},
    {"in-a-sentence", "try /help", NULL, NULL},
};

static void check_command(const void *data)
{
    const CommandCase *row = data;
    g_autofree char *name = NULL, *argument = NULL;
    g_assert_cmpint(command_parse(row->text, &name, &argument), ==, row->command != NULL);
    g_assert_cmpstr(name, ==, row->command);
    g_assert_cmpstr(argument, ==, row->argument);
}

static const char schema_text[] =
    "{\"properties\":{\"s\":{\"type\":\"string\"},\"i\":{\"type\":\"integer\"},"
    "\"n\":{\"type\":\"number\"},\"b\":{\"type\":\"boolean\"},\"a\":{\"type\":\"array\"},"
    "\"l\":{\"type\":\"array\",\"items\":{\"type\":\"string\"}},"
    "\"o\":{\"type\":\"object\"}},\"required\":[\"s\"],\"additionalProperties\":false}";

typedef struct {
    const char *name, *given, *outcome; /* With ' for ". */
} ArgumentCase;

static const ArgumentCase arguments[] = {
    {"reordered", "{'b':true,'s':'x'}", "{'s':'x','b':true}"},
    {"strings", "{'s':'x','i':'3','n':'1.5','b':'True'}", "{'s':'x','i':3,'n':1.5,'b':true}"},
    {"number-for-string", "{'s':42}", "{'s':'42'}"},
    {"long-ids", "{'s':1879345620193847561,'i':'1879345620193847563'}",
     "{'s':'1879345620193847561','i':1879345620193847563}"},
    {"null-and-blank-optionals", "{'s':'','i':null,'b':'','extra':null}", "{'s':''}"},
    {"list-as-text", "{'s':'x','a':'[1]','o':'{}'}", "{'s':'x','a':[1],'o':{}}"},
    {"item-for-list", "{'s':'x','a':'one'}", "{'s':'x','a':['one']}"},
    {"number-in-list", "{'s':'x','l':['a',0]}", "{'s':'x','l':['a','0']}"},
    {"null-in-list", "{'s':'x','l':[null]}", "the argument 'l' must be an array of type string"},
    {"quoted-again", "'{\\'s\\':\\'x\\'}'", "{'s':'x'}"},
    {"escaped-backslash", "{'s':'\\\\u0000'}", "{'s':'\\\\u0000'}"},
    {"empty", " ", "the argument 's' is missing"},
    {"null", "null", "the argument 's' is missing"},
    {"fraction", "{'s':'x','i':1.5}", "the argument 'i' must be of type integer"},
    {"infinite", "{'s':'x','i':1e400}", "the argument 'i' must be of type integer"},
    {"object-for-string", "{'s':{}}", "the argument 's' must be of type string"},
    {"unknown", "{'s':'x','apend':true}", "there is no argument 'apend'"},
    {"array", "[]", "the arguments must be a JSON object"},
    {"cut", "{'s':", "invalid JSON at byte 5"},
    {"nul", "{'s':'a\\u0000b'}", "the arguments must hold no NUL and take at most 1024 KiB"},
};

static void check_arguments(const void *data)
{
    const ArgumentCase *row = data;
    g_autoptr(cJSON) schema = json_parse(schema_text, -1, NULL);
    g_autofree char *given = g_strdelimit(g_strdup(row->given), "'", '"');
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) parsed = arguments_parse(given, schema, &error);
    g_autofree char *outcome = parsed ? json_print(parsed) : g_strdup(error->message);
    g_assert_cmpstr(g_strdelimit(outcome, "\"", '\''), ==, row->outcome);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TABLE("/answer", answers, check_answer);
    ADD_TABLE("/command", typed_commands, check_command);
    ADD_TABLE("/arguments", arguments, check_arguments);
    return g_test_run();
}
