/* Which install answers. Each result is the caller's to free, and NULL if there is no answer. */
#pragma once

/* The complete folder of the one install that this process is served from. The first call chooses
 * it, and `wanted_name`, if it is an ISA file's, then says which processor is wanted. */
char *chosen_folder(const char *wanted_name);

/* The complete folder of the install that is in `directory`, which is a real path. */
char *folder_completing(const char *directory);

/* The ld.lld for the install in `root`, or for the chosen one if `root` has none. */
char *linker_for(const char *root);
