/* The text in the XML of docx, pptx and OpenDocument files, whose converters are too large to
 * install by default. Headings, lists, tables and links keep their shape. */
#pragma once

#include "base/error.h"

#include <libxml/xmlreader.h>

typedef struct {
    const char *sign;           /* What shows this format in the listing of its zip. */
    const char *const *members; /* Patterns of all that is needed. */
    const char *const *shown;   /* Patterns of the parts to read, in this order. */
    bool is_open_document;
} OfficeFormat;

/* Ends with a NULL sign. */
extern const OfficeFormat office_formats[];

typedef struct {
    const GPtrArray *names; /* With slide2 before slide10. */
    GHashTable *contents;   /* By name. */
} OfficeParts;

char *office_xml_text(const OfficeFormat *format, const OfficeParts *parts, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlTextReader, xmlFreeTextReader)

/* NULL for XML that declares entities: no office program does, and they could be a bomb. */
xmlTextReader *office_xml_open(const char *xml);
/* By its name in any namespace; NULL when it is missing. */
char *office_xml_attribute(xmlTextReader *reader, const char *name);
/* The text, unless it has outgrown the limit or its XML broke off. */
char *office_xml_finish(const GString *text, bool is_whole, GError **error);
