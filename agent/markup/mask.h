/* Markdown reads too much into chat text: 2*3*4 as emphasis, C:\dir\_old as an escape. Signs that
 * should stay as typed are hidden from the parser behind bytes that UTF-8 never uses. */
#pragma once

/* markdown must be valid UTF-8. The result is only for the parser. */
char *markup_mask(const char *markdown);
/* The sign that a byte stands for, or the byte itself; 0 for one that stands for nothing. */
char markup_unmask(char byte);
