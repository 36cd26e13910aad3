/* The means by which a run's seeds, clock, network and load are varied. */
#ifndef FG_AUDIT_MEANS_H
#define FG_AUDIT_MEANS_H

#include "audit/audit.h"

/* Each adds NAME=VALUE to `changes`, and writes into the scratch folder what those refer to. */
void fg_seed_environment(fg_strings *changes, const struct fg_audit *audit, long seed);
void fg_clock_environment(fg_strings *changes, const struct fg_audit *audit, int64_t clock);

/* Adds the runtimes that have taken a seed so far, as "Python, Node". */
void fg_seeded_runtimes(struct fg_buf *out, const struct fg_audit *audit);

/* The library's path, which the caller frees, or NULL. */
char *fg_libfaketime_find(void);

bool fg_libfaketime_works(const struct fg_audit *audit);

/* After a run under libfaketime, whose leftovers would fail the next process with that id. */
void fg_libfaketime_tidy(pid_t pid);

/* Looks among our descendants for a program that libfaketime cannot reach: static, or in Go. */
struct fg_lookout {
	pid_t pid;
	int fd;
};

void fg_lookout_start(struct fg_lookout *lookout);

/* Adds such a program's name, if one was seen. */
void fg_lookout_stop(struct fg_lookout *lookout, struct fg_buf *name);

/* The same from the command's words, for a program that ends too soon to be seen; unless `name` has
 * one. */
void fg_libfaketime_check_command(const struct fg_audit *audit, struct fg_buf *name);

/* For `prepare` in struct fg_process; see enum fg_network. */
bool fg_network_cut(void);
bool fg_network_keep(void);

/* Busy processes, which also end when we do, however that happens. */
typedef FG_ARRAY(pid_t) fg_load;

void fg_load_start(fg_load *load, long each_processor);
void fg_load_stop(fg_load *load);

#endif
