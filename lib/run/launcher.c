#include "run/launcher.h"

#include "io/files.h"
#include "process/installed.h"
#include "run/under.h"
#include "worktree/worktree.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static char *find_shipped(const char *name)
{
	char *folder = fg_installed_path("share/flakeguard/runners");
	fg_strings names = { 0 };
	struct fg_buf known = { 0 };
	char *path = NULL;

	if (fg_is_folder(folder))
		fg_list_folder(folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		if (!path && !strcasecmp(names.items[i], name))
			path = fg_format("%s/%s", folder, names.items[i]);
		fg_buf_addf(&known, "%s, ", names.items[i]);
	}
	if (!path)
		fg_die("no runner is called '%s': expected %sor a path such as ./%s", name,
		       fg_buf_text(&known), name);
	fg_buf_release(&known);
	fg_strings_release(&names);
	free(folder);
	return path;
}

/* Absolute, because the test may run in another folder. */
static char *find_runner(const char *runner)
{
	char here[PATH_MAX], *path;

	if (!strchr(runner, '/'))
		path = find_shipped(runner);
	else if (*runner != '/' && getcwd(here, sizeof(here)))
		path = fg_format("%s/%s", here, runner);
	else
		path = fg_strdup(runner);
	if (access(path, X_OK) != 0)
		fg_die_errno("cannot run the runner %s", runner);
	return path;
}

static bool is_shell(const char *word)
{
	return FG_EQUALS_ANY(fg_file_name(word), "sh", "bash", "dash", "ash", "ksh", "zsh", "fish");
}

/* The script of `sh [FLAG...] -c SCRIPT`, given the words after the shell's name; else "". */
static const char *inline_script(char *const *words)
{
	bool has_script = false;

	for (; *words && (**words == '-' || **words == '+'); words++) {
		bool letters = (*words)[1] != '-';

		has_script |= letters && strchr(*words, 'c');
		if (letters && strpbrk(*words, "oO") && words[1])
			words++;
	}
	return has_script && *words ? *words : "";
}

bool fg_launcher_prepare(struct fg_launcher *launcher)
{
	for (char **word = launcher->command; word && *word; word++) {
		if (is_shell(*word) && strstr(inline_script(word + 1), "{}"))
			fg_die("a shell would run the test's id as code; pass it as an argument: "
			       "sh -c 'COMMAND \"$1\"' sh {}");
		if (strstr(*word, "{}"))
			launcher->names_test = true;
	}
	if (launcher->command && fg_starts_with(launcher->command[0], "{}"))
		fg_die("the command starts with {}, so a test's id would choose the program; "
		       "put a folder before it, as in ./tests/{}");
	if (!launcher->names_test && launcher->runner && *launcher->runner) {
		launcher->runner_path = find_runner(launcher->runner);
		launcher->names_test = true;
	}
	return launcher->runner_path || launcher->command;
}

/* Whether `word` comes before the real program: an interpreter, a wrapper, or their option. */
static bool precedes_program(const char *word)
{
	const char *name = fg_file_name(word);

	return is_shell(word) || FG_STARTS_WITH_ANY(name, "python2", "python3") ||
	       FG_EQUALS_ANY(name, "env", "exec", "nice", "timeout", "uv", "poetry", "bundle",
			     "run", "python", "node", "ruby", "perl", "php", "pipefail") ||
	       strchr("-+0123456789", *word) || strchr(word, '=');
}

/* The words of an inline script, up to its first program. */
static void add_script_program(fg_strings *programs, const char *script)
{
	char *copy = fg_strdup(script), *rest = copy;
	bool leading = true;

	for (const char *word; leading && (word = strsep(&rest, " \t\n'\""));) {
		if (*word)
			fg_strings_add(programs, word);
		leading = precedes_program(word);
	}
	free(copy);
}

void fg_launcher_programs(const struct fg_launcher *launcher, fg_strings *programs)
{
	if (launcher->runner_path) {
		fg_strings_add(programs, launcher->runner_path);
		return;
	}
	for (char **word = launcher->command; *word; word++) {
		fg_strings_add(programs, *word);
		if (is_shell(*word))
			add_script_program(programs, inline_script(word + 1));
		if (!precedes_program(*word))
			return;
	}
}

bool fg_launcher_set_deadline(struct fg_launcher *launcher, double deadline)
{
	long left = (long)fmax(ceil(deadline - fg_process_clock()), 1);

	launcher->time_left = 0;
	double allowed = fg_under_timeout(launcher);

	if (!deadline || (allowed && allowed <= (double)left))
		return false;
	launcher->time_left = left;
	launcher->timeout = launcher->timeout ? FG_MIN(launcher->timeout, left) : left;
	return true;
}

void fg_launcher_enter(struct fg_launcher *launcher, const struct fg_worktree *tree)
{
	launcher->tree = tree;
	launcher->folder = tree->folder;
	launcher->environment = (const char *const *)tree->environment.items;
}

void fg_launcher_release(struct fg_launcher *launcher)
{
	free(launcher->runner_path);
	launcher->runner_path = NULL;
}
