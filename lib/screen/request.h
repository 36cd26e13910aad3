/* The flags of fg-screen and what it does with them, for the programs that screen a run. */
#ifndef FG_SCREEN_REQUEST_H
#define FG_SCREEN_REQUEST_H

#include "screen/screening.h"

/* The options point into it, so it stays where it is. */
struct fg_screen_request {
	struct fg_screen_settings settings;
	const char *quarantine, *changed, *base, *suite, *status, *incomplete, *records;
	fg_strings histories, id_rules;
	fg_time as_of;
	bool json;
	struct fg_args args; /* the operands are the results, and the command runs one test */

	const struct fg_command *program;
	char **argv;
	const struct fg_suite_run *suite_run; /* NULL unless the caller ran the suite itself */
};

/*
 * Parses the screen's options and the program's own, which may be NULL. Of two options with one
 * name, the program's is used. `program` and `argv` must outlive the request.
 */
void fg_screen_request_parse(struct fg_screen_request *request, const struct fg_command *program,
			     int argc, char **argv);

/* Dies if the flags contradict each other. */
void fg_screen_request_check(const struct fg_screen_request *request);

/* Where the change starts, going by the flags, the CI system and git. */
struct fg_merge_base fg_screen_request_base(const struct fg_screen_request *request,
					    bool may_fetch);

/* Screens the run, prints the verdict, and returns the exit status. */
int fg_screen_request_run(const struct fg_screen_request *request);
void fg_screen_request_release(struct fg_screen_request *request);

#endif
