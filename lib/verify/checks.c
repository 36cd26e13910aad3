#include "verify/checks.h"

#include <stdlib.h>

typedef FG_ARRAY(const char *) word_list;

/* The wrapper and the setup travel in variables, which spares quoting them. */
static void extend_environment(struct fg_site *site)
{
	const struct fg_checks *checks = site->checks;
	fg_strings *changes = &site->tree.environment;

	changes->count--; /* its NULL */
	FG_PUSH(*changes, fg_format("FLAKEGUARD_WORKTREE=%s", site->tree.top));
	if (checks->wrapper)
		FG_PUSH(*changes, fg_format("FLAKEGUARD_WRAPPER=%s", checks->wrapper));
	if (site->wrapped_setup)
		FG_PUSH(*changes, fg_format("FLAKEGUARD_SETUP=%s", checks->supplies.setup));
	FG_PUSH(*changes, NULL);
}

void fg_site_open(struct fg_site *site, const struct fg_checks *checks, const char *revision)
{
	*site = (struct fg_site){ .checks = checks, .supplies = checks->supplies };
	if (checks->wrapper && checks->supplies.setup && *checks->supplies.setup) {
		site->wrapped_setup =
			fg_format("%s /bin/sh -c \"$FLAKEGUARD_SETUP\"", checks->wrapper);
		site->supplies.setup = site->wrapped_setup;
	}
	site->supplies.scripts = (fg_strings){ 0 };
	fg_worktree_open(&site->tree, &site->supplies);
	if (!fg_worktree_checkout(&site->tree, revision))
		fg_die("%s", fg_buf_text(&site->tree.problem));
	extend_environment(site);
}

static void add_words(word_list *words, const char *const *more)
{
	for (; more && *more; more++)
		FG_PUSH(*words, *more);
}

/* Runs `first` and then `rest`, in which {} stands for `test`. Either may be NULL. */
static void run(struct fg_single_run *one, const struct fg_site *site, const char *const *first,
		const char *const *rest, const char *test)
{
	static const char *const wrapping[] = { "/bin/sh", "-c",
						"eval \"$FLAKEGUARD_WRAPPER\"' \"$@\"'", "sh",
						NULL };
	word_list words = { 0 };

	add_words(&words, site->checks->wrapper ? wrapping : NULL);
	add_words(&words, first);
	add_words(&words, rest);
	FG_PUSH(words, NULL);
	const struct fg_launcher launcher = {
		.command = (char **)words.items,
		.timeout = site->checks->launcher.timeout,
		.folder = site->tree.folder,
		.environment = (const char *const *)site->tree.environment.items,
	};

	fg_single_run_execute(one, &launcher, test, site->checks->file);
	free(words.items);
}

/* The command takes the id's place, so that a {} of its own stays as it is. */
void fg_site_run_shell(struct fg_single_run *one, const struct fg_site *site, const char *command)
{
	static const char *const shell[] = { "/bin/sh", "-c", "{}", NULL };

	run(one, site, shell, NULL, command);
}

void fg_site_run_target(struct fg_single_run *one, const struct fg_site *site)
{
	const struct fg_checks *checks = site->checks;
	const char *const runner[] = { checks->launcher.runner_path, "{}", NULL };

	if (checks->target)
		fg_site_run_shell(one, site, checks->target);
	else
		run(one, site, runner, (const char *const *)checks->launcher.command,
		    checks->test ? checks->test : "");
}

void fg_site_close(struct fg_site *site)
{
	fg_worktree_close(&site->tree);
	fg_strings_release(&site->supplies.scripts);
	free(site->wrapped_setup);
	site->wrapped_setup = NULL;
}
