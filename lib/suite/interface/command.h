/*
 * Helpers with which a framework reads the user's command line: which options it has, and which of
 * them a rerun of one test should keep.
 *
 * Options are named by a string of globs with spaces between them, such as "-k --maxfail -Dtest". A
 * glob is matched against an argument up to any "=".
 */
#ifndef FG_SUITE_INTERFACE_COMMAND_H
#define FG_SUITE_INTERFACE_COMMAND_H

#include "suite/interface/framework.h"

/* Whether `word` matches one of the globs in `names`, which may be NULL. */
bool fg_suite_word_matches(const char *word, const char *names);
bool fg_suite_has_option(const struct fg_suite *suite, const char *names);

/*
 * The value of the last such option: after "=", or else the next word or "". NULL if it is absent.
 */
const char *fg_suite_option(const struct fg_suite *suite, const char *names);

/* What is known of a framework's options. */
struct fg_suite_option_names {
	const char *valued;   /* those that take the next word, unless they have "=" */
	const char *plain;    /* those that do not */
	const char *dropped;  /* those, of either kind, that a rerun must not have */
	bool has_no_operands; /* every word that is not an option is the value of one */
};

/*
 * Appends the options that are not dropped, with their values, to `kept`, and the operands to
 * `operands`. Either may be NULL. An option of unknown kind takes the next word, unless that is an
 * option or names a file or folder. Everything after "--" is an operand.
 */
void fg_suite_split_arguments(const struct fg_suite *suite,
			      const struct fg_suite_option_names *names, fg_strings *kept,
			      fg_strings *operands);

/* Whether any operand matches none of the globs in `usual`. */
bool fg_suite_has_unusual_operand(const struct fg_suite *suite,
				  const struct fg_suite_option_names *names, const char *usual);

/*
 * For `recognises`: whether the program is a shell script that may do more than start the real one.
 * That is so if it does not end in "exec", or if it mentions `variable`, which may be NULL.
 */
bool fg_suite_program_is_wrapper(const struct fg_suite *suite, const char *variable);

#endif
