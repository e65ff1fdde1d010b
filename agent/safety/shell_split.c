#include "safety/shell_split.h"

#include "base/text.h"

#include <string.h>

#define MAX_NESTING 16
#define WORD_ENDS " \t\n;&|()<>"

typedef struct {
    ShellLine *line;
    const char *at;
    ShellCommand *command;
    int nesting;
    char closer;        /* What ends the substitution that is being read. */
    char *document_end; /* The word that ends a here-document which starts on the next line. */
} Splitter;

static void command_free(void *data)
{
    ShellCommand *command = data;
    g_ptr_array_unref(command->words);
    g_ptr_array_unref(command->outputs);
    g_free(command);
}

void shell_line_free(ShellLine *line)
{
    g_ptr_array_unref(line->commands);
    g_free(line);
}

static void mark_unclear(const Splitter *splitter, const char *what)
{
    if (!splitter->line->unclear)
        splitter->line->unclear = what;
}

static bool take(Splitter *splitter, const char *text)
{
    bool is_next = strncmp(splitter->at, text, strlen(text)) == 0;
    splitter->at += is_next ? strlen(text) : 0;
    return is_next;
}

static void start_command(Splitter *splitter, const ShellCommand *fed_by)
{
    ShellCommand *command = g_new(ShellCommand, 1);
    *command = (ShellCommand){g_ptr_array_new_with_free_func(g_free),
                              g_ptr_array_new_with_free_func(g_free), fed_by};
    g_ptr_array_add(splitter->line->commands, command);
    splitter->command = command;
}

static void read_commands(Splitter *splitter);

static void read_substitution(Splitter *outer, char closer, GString *word)
{
    mark_unclear(outer, "a command inside another");
    g_string_append(word, "$()");
    if (outer->nesting == MAX_NESTING)
        return;
    Splitter inner = {outer->line, outer->at, NULL, outer->nesting + 1, closer};
    read_commands(&inner);
    outer->command->fed_by = inner.command;
    outer->at = inner.at + (*inner.at != '\0');
}

/* One character, or what a backslash, dollar or backtick begins. */
static void read_piece(Splitter *splitter, GString *word, bool is_quoted)
{
    const char *at = splitter->at;
    if (take(splitter, "\\\n"))
        return;
    if (take(splitter, "$("))
        return read_substitution(splitter, ')', word);
    if (take(splitter, "`"))
        return read_substitution(splitter, '`', word);
    if (*at == '\\' && at[1] && (!is_quoted || strchr("$`\"\\", at[1])))
        splitter->at++;
    else if (*at == '$' && (at[1] == '[' || (!is_quoted && (at[1] == '\'' || at[1] == '"'))))
        mark_unclear(splitter, "a special kind of quoting");
    else if (*at == '$' && at[1] == '{') {
        const char *name = at + 2;
        while (g_ascii_isalnum(*name) || *name == '_')
            name++;
        if (*name != '}')
            mark_unclear(splitter, "a computed variable");
    }
    g_string_append_c(word, *splitter->at++);
}

static void read_quoted(Splitter *splitter, GString *word)
{
    char quote = *splitter->at++;
    while (*splitter->at && *splitter->at != quote) {
        if (quote == '"')
            read_piece(splitter, word, true);
        else
            g_string_append_c(word, *splitter->at++);
    }
    if (*splitter->at)
        splitter->at++;
    else
        mark_unclear(splitter, "an unclosed quote");
}

static char *read_word(Splitter *splitter)
{
    GString *word = g_string_new(NULL);
    splitter->at += strspn(splitter->at, " \t");
    if (take(splitter, "<(") || take(splitter, ">("))
        read_substitution(splitter, ')', word);
    while (!strchr(WORD_ENDS, *splitter->at) && *splitter->at != splitter->closer) {
        if (*splitter->at == '\'' || *splitter->at == '"')
            read_quoted(splitter, word);
        else
            read_piece(splitter, word, false);
    }
    return g_string_free(word, false);
}

static bool read_redirection(Splitter *splitter)
{
    const char *sign = splitter->at + strspn(splitter->at, "0123456789");
    sign += sign[0] == '&' && sign[1] == '>';
    size_t length = strspn(sign, "<>");
    if (length == 0 || (length == 1 && sign[1] == '('))
        return false;
    splitter->at = sign + length;
    bool is_document = length == 2 && g_str_has_prefix(sign, "<<");
    bool copies = take(splitter, "&");
    take(splitter, is_document ? "-" : "|");
    g_autofree char *target = read_word(splitter);
    if (is_document) {
        mark_unclear(splitter, "a here-document");
        text_replace(&splitter->document_end, target);
    } else if (!*target) {
        mark_unclear(splitter, "a redirection to nowhere");
    } else if (memchr(sign, '>', length) && (!copies || target[strspn(target, "0123456789-")])) {
        g_ptr_array_add(splitter->command->outputs, g_steal_pointer(&target));
    }
    return true;
}

static void skip_document(Splitter *splitter)
{
    while (splitter->document_end && *splitter->at) {
        size_t length = strcspn(splitter->at, "\n");
        g_autofree char *line = g_strndup(splitter->at, length);
        splitter->at += length + (splitter->at[length] != '\0');
        if (text_is(g_strchug(line), splitter->document_end))
            text_replace(&splitter->document_end, NULL);
    }
}

static void end_line(Splitter *splitter)
{
    skip_document(splitter);
    /* A pipe goes on across a line break. */
    if (splitter->command->words->len > 0)
        start_command(splitter, NULL);
}

static void read_commands(Splitter *splitter)
{
    start_command(splitter, NULL);
    int open_brackets = 0;
    while (*splitter->at && (*splitter->at != splitter->closer || open_brackets > 0)) {
        if (take(splitter, " ") || take(splitter, "\t") || take(splitter, "\\\n") ||
            read_redirection(splitter))
            continue;
        char next = *splitter->at;
        if (next == '#') {
            splitter->at += strcspn(splitter->at, "\n");
        } else if (take(splitter, "\n")) {
            end_line(splitter);
        } else if (take(splitter, "||") || take(splitter, ";") || take(splitter, "&")) {
            start_command(splitter, NULL);
        } else if (take(splitter, "|&") || take(splitter, "|")) {
            start_command(splitter, splitter->command);
        } else if (take(splitter, "(") || take(splitter, ")")) {
            mark_unclear(splitter, "brackets");
            open_brackets += next == '(' ? 1 : -1;
            start_command(splitter, next == ')' ? splitter->command : splitter->command->fed_by);
        } else if (next == splitter->closer) {
            break;
        } else {
            g_ptr_array_add(splitter->command->words, read_word(splitter));
        }
    }
    g_free(splitter->document_end);
}

ShellLine *shell_split(const char *text)
{
    ShellLine *line = g_new(ShellLine, 1);
    *line = (ShellLine){g_ptr_array_new_with_free_func(command_free), NULL};
    read_commands(&(Splitter){line, text});
    return line;
}
