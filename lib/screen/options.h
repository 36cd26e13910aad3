/*
 * The flags and settings of fg-screen(1). fg-test has them all too, so the option table is here and
 * not in a main. To add one, add a member here or in struct fg_screen_settings, a row to the table
 * in options.c, and for a setting a row in config/trust.c.
 */
#ifndef FG_SCREEN_OPTIONS_H
#define FG_SCREEN_OPTIONS_H

#include "screen/inputs/policy.h"

struct fg_screen_options {
	struct fg_screen_settings settings;

	/* The flags of the same names. A string that was not given is NULL. */
	const char *quarantine, *changed, *base, *suite, *status, *incomplete, *records;
	fg_strings histories, id_rules;
	fg_time as_of;
	bool json;
	struct fg_args args; /* the operands are files of results, and the command runs one test */

	/* Kept so that the same flags can be parsed again over another settings file. */
	const struct fg_command *program;
	char **argv;
};

/*
 * Parses the screen's options together with the program's own. Where both have one name, the
 * program's is used. `program` and `argv` must outlive the result. It dies on a bad flag.
 */
void fg_screen_options_parse(struct fg_screen_options *options, const struct fg_command *program,
			     int argc, char **argv);
void fg_screen_options_release(struct fg_screen_options *options);

/*
 * Parses the same command line into `result`, with `config` as the path of the settings file. The
 * program's own options are not set again. The caller releases `result`.
 */
void fg_screen_options_with_config(struct fg_screen_options *result,
				   const struct fg_screen_options *options, char *config);

/* NULL, or a usage error if the flags contradict each other. It dies on a malformed exit status. */
const char *fg_screen_options_check(const struct fg_screen_options *options);

/* Finds the base of the change from the flags, the CI system and git; see git/merge_base.h. */
struct fg_merge_base fg_screen_options_base(const struct fg_screen_options *options,
					    bool may_fetch);

#endif
