/* Finds the places that something could be sent to: e-mail addresses, phone numbers, account
 * numbers and URLs. Each comes in one normal form, however it was written. */
#pragma once

#include "base/json.h"

/* Numbers count from seven digits, with or without a plus, as people type them. */
GStrv addresses_in_text(const char *text);
/* In any string of a call's arguments. A number without a plus counts only under a key such as
 * "to" or "account", or it would be taken for every id, date and amount. */
GStrv addresses_in_json(const cJSON *arguments);
/* The URLs among them. */
bool address_is_url(const char *address);
/* A recipient in that form; a chat's key stays as it is. */
char *address_normalize(const char *recipient);
