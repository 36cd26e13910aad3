/* The files that were installed with this program. */
#ifndef FG_PROCESS_INSTALLED_H
#define FG_PROCESS_INSTALLED_H

/* The absolute path of one, such as "bin/fg-junit2tsv", which the caller frees. */
char *fg_installed_path(const char *name);

#endif
