#include "documents/json_fields.h"

typedef struct {
    const char *name, *document, *fields, *expected; /* With ' for ". */
} Case;

#define DAYS "{'city':{'name':'Faro'},'days':[{'max':21},{},{'max':19}],'none':[]}"

static const Case cases[] = {
    {"nested", DAYS, "['city.name']", "{'city.name':'Faro'}"},
    {"index", DAYS, "['days.0.max','days[2].max']", "{'days.0.max':21,'days[2].max':19}"},
    {"each", DAYS, "['days.max','days[*].max']",
     "{'days.max':[21,null,19],'days[*].max':[21,null,19]}"},
    {"empty-array", DAYS, "['none.a']", "{'none.a':[]}"},
    {"rows", "[{'a':1,'b':2},{'a':3}]", "['a']", "[{'a':1},{'a':3}]"},
    {"one-row", "[{'a':1},{'a':3}]", "['1.a']", "{'1.a':3}"},
    {"long-ids", "{'a1':['\\'-2',-0.5e-3,9007199254740993],'b':-1879345620193847561}", "['a1','b']",
     "{'a1':['\\'-2',-0.0005,9007199254740993],'b':-1879345620193847561}"},
    {"missing", DAYS, "['City','days.9','city.name.x']",
     "{}\nNot found: City days.9 city.name.x. Top-level keys: city days none"},
};

static cJSON *parse(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return json_parse(json, -1, NULL);
}

static void check_case(const void *data)
{
    const Case *row = data;
    g_autoptr(cJSON) document = parse(row->document);
    g_autoptr(cJSON) fields = parse(row->fields);
    g_autofree char *picked = json_fields_pick(document, fields);
    g_assert_cmpstr(g_strdelimit(picked, "\"", '\''), ==, row->expected);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/fields/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], check_case);
    }
    return g_test_run();
}
