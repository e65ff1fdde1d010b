/* Every sheet of an Excel workbook, a row a line. */
#pragma once

#include "documents/office_xml.h"

/* Patterns of the members of its zip that are needed. */
extern const char *const xlsx_members[];

char *xlsx_text(const OfficeParts *parts, GError **error);
