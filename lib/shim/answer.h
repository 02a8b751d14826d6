/* Which served folder answers for a folder that the program looks in. Each result is to be freed.
 */
#pragma once

#include "shim/redirect.h"

/* NULL if there is no such file. */
char *real_path_in(const char *folder, const char *name, const char *suffix);

/* The complete folder that answers for the tidy path `folder`, or NULL. One that holds some of an
 * install is completed from that install or not at all, so that two are never mixed.
 * Outside ROCm's own folders, only a compiler may be given it. */
char *folder_answering(const char *folder, const char *wanted_name, enum purpose purpose);

/* Takes the folder of the absolute `path` for another spelling of the working directory. */
void answer_beside(const char *path);

/* Whether the open folder has the library `stem`, under either naming. */
bool lists(int descriptor, const char *stem);
