#include "suite/interface/command.h"

#include "base/glob.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_SCRIPT_SIZE = 1 << 16 };

bool fg_suite_word_matches(const char *word, const char *names)
{
	char *name = fg_strndup(word, strcspn(word, "="));
	char *globs = fg_strdup(names ? names : ""), *rest = globs;
	bool found = false;

	for (const char *glob; !found && (glob = strsep(&rest, " "));)
		found = *glob && fg_glob_match(glob, name);
	free(globs);
	free(name);
	return found;
}

bool fg_suite_has_option(const struct fg_suite *suite, const char *names)
{
	return fg_suite_option(suite, names) != NULL;
}

const char *fg_suite_option(const struct fg_suite *suite, const char *names)
{
	const fg_strings *words = &suite->arguments;

	for (size_t i = words->count; i--;) {
		const char *equals = strchr(words->items[i], '=');

		if (fg_suite_word_matches(words->items[i], names))
			return equals		      ? equals + 1
			       : i + 1 < words->count ? words->items[i + 1]
						      : "";
	}
	return NULL;
}

/* A test may be named by its file and a place in it, as in "cart_spec.rb:12". */
static bool names_a_file(const char *word)
{
	char *path = fg_strndup(word, strcspn(word, ":["));
	bool exists = fg_exists(path);

	free(path);
	return exists;
}

static bool takes_next(const struct fg_suite_option_names *names, const char *word,
		       const char *next)
{
	if (strchr(word, '='))
		return false;
	if (fg_suite_word_matches(word, names->valued))
		return true;
	if (names->has_no_operands)
		return *next != '-';
	return !fg_suite_word_matches(word, names->plain) && *next != '-' && !names_a_file(next);
}

void fg_suite_split_arguments(const struct fg_suite *suite,
			      const struct fg_suite_option_names *names, fg_strings *kept,
			      fg_strings *operands)
{
	const fg_strings *words = &suite->arguments;
	bool ended = false;

	for (size_t i = 0; i < words->count; i++) {
		const char *word = words->items[i];

		if (!ended && fg_equal(word, "--")) {
			ended = true;
		} else if (ended || *word != '-') {
			if (operands)
				fg_strings_add(operands, word);
		} else {
			bool valued = i + 1 < words->count &&
				      takes_next(names, word, words->items[i + 1]);
			bool keep = kept && !fg_suite_word_matches(word, names->dropped);

			i += valued;
			if (keep)
				fg_strings_add(kept, word);
			if (keep && valued)
				fg_strings_add(kept, words->items[i]);
		}
	}
}

bool fg_suite_has_unusual_operand(const struct fg_suite *suite,
				  const struct fg_suite_option_names *names, const char *usual)
{
	fg_strings operands = { 0 };
	bool found = false;

	fg_suite_split_arguments(suite, names, NULL, &operands);
	for (size_t i = 0; i < operands.count; i++)
		found |= !fg_suite_word_matches(operands.items[i], usual);
	fg_strings_release(&operands);
	return found;
}

/* The file that execvp() would run, or NULL. The caller frees it. */
static char *find_program(const struct fg_suite *suite, const char *name)
{
	if (strchr(name, '/'))
		return fg_strdup(name);
	char *folders = fg_strdup(fg_suite_getenv(suite, "PATH")), *rest = folders, *found = NULL;

	for (const char *folder; !found && (folder = strsep(&rest, ":"));) {
		found = fg_format("%s/%s", *folder ? folder : ".", name);
		if (access(found, X_OK) != 0 || fg_is_folder(found)) {
			free(found);
			found = NULL;
		}
	}
	free(folders);
	return found;
}

bool fg_suite_program_is_wrapper(const struct fg_suite *suite, const char *variable)
{
	size_t at = suite->invocation.count - 1;

	for (const char *space = suite->program; (space = strchr(space, ' ')); space++)
		at--;
	if (at && fg_equal(suite->invocation.items[at - 1], "-m"))
		return false;
	char *path = find_program(suite, suite->invocation.items[at]);
	struct fg_buf text = { 0 };

	if (path && !access(path, R_OK) && !fg_is_folder(path) &&
	    fg_file_size(path) < MAX_SCRIPT_SIZE)
		fg_read_file(path, &text);
	/*
	 * pip starts a script with 'exec' in quotes where the path of Python is too long for "#!".
	 */
	bool wrapper =
		fg_suite_count_matches(&text, "\\A#!.*\\b(?:ba|da|k|z)?sh\\b.*\\n(?!'{3}exec')") &&
		(!fg_suite_count_matches(&text, "^exec [^|&;\\n]*\\s*\\z") ||
		 (variable && strstr(fg_buf_text(&text), variable)));

	fg_buf_release(&text);
	free(path);
	return wrapper;
}
