/*
 * Finds the files that were installed with this program: its sibling programs, the runners and the
 * framework hooks. They are found from the running executable, so an installation can be moved.
 */
#ifndef FG_PROCESS_INSTALLED_H
#define FG_PROCESS_INSTALLED_H

/*
 * The absolute path of `name` under the installation's prefix, such as "bin/fg-junit2tsv". The
 * caller frees it. It does not check that the file exists.
 */
char *fg_installed_path(const char *name);

#endif
