#include "memory/subject.h"

#include "base/file.h"
#include "base/text.h"
#include "memory/facts.h"
#include "store/people.h"

#include <string.h>

void subject_free(Subject *subject)
{
    g_free(subject->name);
    g_free(subject->heading);
    g_free(subject->parents);
    g_ptr_array_unref(subject->people);
    g_free(subject);
}

/* 3 for the very name, 2 for a longer or shorter form of it, 1 for "Me", else 0. */
static int naming(const char *label, const char *name, bool is_first_owner)
{
    if (facts_is_about_me(label))
        return is_first_owner;
    if (g_ascii_strncasecmp(label, "about ", strlen("about ")) == 0)
        label += strlen("about ");
    if (!name || !person_names_agree(label, name))
        return 0;
    return strlen(label) == strlen(name) ? 3 : 2;
}

static bool is_in_place_of(const Fact *fact, const char *name, bool is_first_owner)
{
    g_autofree char *place = fact_place(fact);
    if (!place)
        return is_first_owner;
    g_auto(GStrv) labels = g_strsplit(place, FACT_PATH_SEPARATOR, -1);
    for (char **label = labels; *label; label++)
        if (naming(*label, name, is_first_owner))
            return true;
    return false;
}

bool subject_owns(const Subject *subject, const Fact *fact)
{
    return is_in_place_of(fact, subject->name, subject->is_first_owner);
}

bool subject_is_anothers(const Subject *subject, const Fact *fact)
{
    for (guint i = 0; (fact->heading || fact->parents) && i < subject->people->len; i++)
        if (is_in_place_of(fact, ((const Person *)subject->people->pdata[i])->name, i == 0))
            return !subject_owns(subject, fact);
    return false;
}

static bool has_chat(const Person *person, const Chat *chat)
{
    for (guint i = 0; i < person->chats->len; i++)
        if (((const Chat *)person->chats->pdata[i])->id == chat->id)
            return true;
    return false;
}

static void name_subject(Subject *subject, const Chat *chat, const char *about)
{
    bool is_speaker = !text_is_set(about) || facts_is_about_me(about);
    for (guint i = 0; i < subject->people->len; i++) {
        const Person *person = subject->people->pdata[i];
        if (is_speaker ? has_chat(person, chat) : person_names_agree(person->name, about)) {
            subject->name = g_strdup(person->name || i == 0 ? person->name : chat->key);
            subject->is_first_owner = i == 0;
            subject->is_known = true;
            return;
        }
    }
    subject->name = is_speaker ? NULL : g_strdup(about);
    subject->is_first_owner = subject->is_known = is_speaker;
}

static const char *last_label(const char *path)
{
    const char *separator = g_strrstr(path, FACT_PATH_SEPARATOR);
    return separator ? separator + strlen(FACT_PATH_SEPARATOR) : path;
}

/* The heading, or the item with nested ones, that names the subject best. Two that are merely like
 * the name could be two people, so neither is taken. */
static const Fact *best_place(const Subject *subject, const GPtrArray *headings,
                              const GPtrArray *facts)
{
    const Fact *best = NULL;
    int most = 0;
    bool is_tied = false;
    for (guint i = 0; i < headings->len + facts->len; i++) {
        bool is_heading = i < headings->len;
        const Fact *place = is_heading ? headings->pdata[i] : facts->pdata[i - headings->len];
        const char *path = is_heading ? place->heading : place->parents;
        int score = path ? naming(last_label(path), subject->name, subject->is_first_owner) : 0;
        is_tied = score > most ? false
                               : is_tied || (score == 2 && most == 2 && best &&
                                             !fact_shares_place(best, place));
        if (score > most)
            best = place, most = score;
    }
    return is_tied ? NULL : best;
}

Subject *subject_find(Db *db, const Settings *settings, const Chat *chat, const char *about)
{
    Subject *subject = g_new0(Subject, 1);
    subject->people = people_list(db, settings);
    name_subject(subject, chat, about);
    /* Whoever goes on to read or edit the file reports why it cannot be read. */
    g_autofree char *path = settings_home_path(settings, FACTS_FILE);
    g_autofree char *file = file_read_text(path, "", NULL);
    g_autoptr(GPtrArray) headings = fact_text_headings(file ? file : "");
    g_autoptr(GPtrArray) facts = fact_text_parse(file ? file : "");
    const Fact *place = best_place(subject, headings, facts);
    subject->is_known |= place != NULL;
    subject->heading = place           ? g_strdup(place->heading)
                       : subject->name ? fact_clean(subject->name, NULL)
                                       : NULL;
    subject->parents = place ? g_strdup(place->parents) : NULL;
    subject->depth = place && place->parents ? place->depth : 0;
    return subject;
}
