/* Lets a command rename folders on an overlay.
 *
 * An unprivileged overlay answers EXDEV for a folder that the command did not make. `mv` copes, but
 * os.rename() and `git mv` do not. So each rename is held while its folder is made anew. This runs
 * inside the sandbox with the command's own rights, and guards nothing. */
#pragma once

/* Serves the calling thread and the processes that it starts. Does nothing where the kernel cannot
 * hold a call, as in a container that uses the one listener itself. */
void sandbox_renames_serve(void);
