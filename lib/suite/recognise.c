#include "suite/recognise.h"

#include "io/files.h"
#include "io/jsonl.h"
#include "suite/frameworks/table.h"
#include "suite/interface/command.h"

#include <stdlib.h>
#include <string.h>

/*
 * A launcher starts the program that follows it, in the same folder, and exits with its status.
 * One that may fail for reasons of its own afterwards, as nyc does, must not be listed. An option
 * that is not listed leaves the framework unrecognised, since it might do anything.
 */
static const struct launcher {
	const char *words;
	const char *plain, *valued; /* its options, as in struct fg_suite_option_names */
	int operands;		    /* that come before the program */
} launchers[] = {
	{ "env", "", "-u --unset", 0 },
	{ "cross-env", "", "", 0 },
	{ "nice", "", "-n --adjustment", 0 },
	{ "time", "-p", "", 0 },
	{ "timeout", "--foreground --preserve-status -v", "-k -s --kill-after --signal", 1 },
	{ "xvfb-run", "-a --auto-servernum", "-s --server-args", 0 },
	{ "python|python3*|pypy3*|py", "-m -B -u -O -OO -b -bb -s -W?* -X?*", "-W -X", 0 },
	{ "coverage run", "-m -a -p --append --branch --parallel-mode",
	  "--source --include --omit --rcfile --data-file --context --concurrency", 0 },
	{ "uv run",
	  "-m -q --quiet --frozen --locked --offline --no-sync --dev --no-dev --all-extras "
	  "--all-groups --all-packages --active --isolated --no-project",
	  "-p --python --with --extra --group --only-group --no-group --package --env-file", 0 },
	{ "poetry|pipenv|pdm|rye run", "", "", 0 },
	{ "npx|bunx", "-y --yes --no --no-install --offline", "-p --package", 0 },
	{ "npm|pnpm|yarn exec", "-y --yes --no --offline", "", 0 },
	{ "bundle exec", "", "", 0 },
	{ "node", "--experimental-* --no-warnings --expose-gc --max-old-space-size", "", 0 },
};

/* How many of `words` spell `phrase`, whose first part is a file name; 0 if they do not. */
static size_t match_phrase(const char *phrase, char *const *words)
{
	char *copy = fg_strdup(phrase), *rest = copy;
	size_t count = 0;

	for (char *part; (part = strsep(&rest, " ")); count++) {
		for (char *bar; (bar = strchr(part, '|'));)
			*bar = ' ';
		if (!words[count] || strchr(words[count], '=') ||
		    !fg_suite_word_matches(count ? words[count] : fg_file_name(words[0]), part)) {
			count = 0;
			break;
		}
	}
	free(copy);
	return count;
}

static bool is_assignment(const char *word)
{
	size_t length =
		strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789");

	return length && word[length] == '=';
}

/* How many words the launcher takes, or 0 if they do not start with it. */
static size_t match_launcher(const struct launcher *launcher, char *const *words)
{
	size_t at = match_phrase(launcher->words, words);

	while (at && words[at] && *words[at] == '-') {
		const char *word = words[at++];

		if (fg_equal(word, "--"))
			break;
		if (fg_suite_word_matches(word, launcher->valued))
			at += !strchr(word, '=') && words[at];
		else if (!fg_suite_word_matches(word, launcher->plain))
			return 0;
	}
	for (int i = 0; at && i < launcher->operands && words[at]; i++)
		at++;
	while (at && words[at] && is_assignment(words[at]))
		at++;
	return at;
}

static void split_at(struct fg_suite *suite, char *const *command, size_t at)
{
	fg_strings_release(&suite->invocation);
	fg_strings_release(&suite->arguments);
	for (size_t i = 0; command[i]; i++)
		fg_strings_add(i < at ? &suite->invocation : &suite->arguments, command[i]);
}

static bool find_framework(struct fg_suite *suite, char *const *command, size_t at)
{
	for (const struct fg_framework *const *each = fg_frameworks; *each; each++)
		for (const char *const *program = (*each)->programs; *program; program++) {
			size_t length = match_phrase(*program, command + at);

			if (!length)
				continue;
			split_at(suite, command, at + length);
			suite->framework = *each;
			suite->program = *program;
			if (!(*each)->recognises || (*each)->recognises(suite))
				return true;
		}
	return false;
}

/* "yarn jest" runs the program, unless package.json has a script of that name. */
static size_t match_package_manager(char *const *words)
{
	size_t at = match_phrase("yarn|pnpm", words);

	if (!at || !words[at])
		return 0;
	cJSON *package = fg_json_load("package.json");

	if (!package ||
	    cJSON_GetObjectItemCaseSensitive(fg_json_get(package, "scripts"), words[at]))
		at = 0;
	cJSON_Delete(package);
	return at;
}

void fg_suite_recognise(struct fg_suite *suite, char *const *command)
{
	for (size_t at = 0, length = 1; length && command[at]; at += length) {
		if (find_framework(suite, command, at))
			return;
		length = 0;
		for (size_t i = 0; !length && i < FG_LENGTH(launchers); i++)
			length = match_launcher(&launchers[i], command + at);
		if (!length)
			length = match_package_manager(command + at);
	}
	split_at(suite, command, SIZE_MAX);
	suite->framework = NULL;
	suite->program = NULL;
}
