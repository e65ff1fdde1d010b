#pragma once

/* Takes from others all rights to a home's private files, which git and editors make readable. */
void privacy_protect(const char *home);
