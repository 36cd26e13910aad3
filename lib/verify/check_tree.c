#include "verify/check_tree.h"

#include <stdlib.h>

typedef FG_ARRAY(const char *) word_list;

/* The wrapper and the setup travel in variables, which spares quoting them. */
static void extend_environment(struct fg_check_tree *checkout)
{
	const struct fg_verify_checks *checks = checkout->checks;
	fg_strings *changes = &checkout->tree.environment;

	changes->count--; /* its NULL */
	FG_PUSH(*changes, fg_format("FLAKEGUARD_WORKTREE=%s", checkout->tree.top));
	if (checks->wrapper)
		FG_PUSH(*changes, fg_format("FLAKEGUARD_WRAPPER=%s", checks->wrapper));
	if (checkout->wrapped_setup)
		FG_PUSH(*changes, fg_format("FLAKEGUARD_SETUP=%s", checks->worktree.setup));
	FG_PUSH(*changes, NULL);
}

void fg_check_tree_open(struct fg_check_tree *checkout, const struct fg_verify_checks *checks,
			const char *revision)
{
	*checkout = (struct fg_check_tree){ .checks = checks, .worktree = checks->worktree };
	if (checks->wrapper && checks->worktree.setup && *checks->worktree.setup) {
		checkout->wrapped_setup =
			fg_format("%s /bin/sh -c \"$FLAKEGUARD_SETUP\"", checks->wrapper);
		checkout->worktree.setup = checkout->wrapped_setup;
	}
	checkout->worktree.scripts = (fg_strings){ 0 };
	fg_worktree_open(&checkout->tree, &checkout->worktree);
	if (!fg_worktree_checkout(&checkout->tree, revision))
		fg_die("%s", fg_buf_text(&checkout->tree.problem));
	extend_environment(checkout);
}

static void add_words(word_list *words, const char *const *more)
{
	for (; more && *more; more++)
		FG_PUSH(*words, *more);
}

/* Runs `first` and then `rest`, in which {} stands for `test`. Either may be NULL. */
static void run_words(struct fg_single_run *run, const struct fg_check_tree *checkout,
		      const char *const *first, const char *const *rest, const char *test)
{
	static const char *const wrapping[] = { "/bin/sh", "-c",
						"eval \"$FLAKEGUARD_WRAPPER\"' \"$@\"'", "sh",
						NULL };
	word_list words = { 0 };

	add_words(&words, checkout->checks->wrapper ? wrapping : NULL);
	add_words(&words, first);
	add_words(&words, rest);
	FG_PUSH(words, NULL);
	const struct fg_launcher launcher = {
		.command = (char **)words.items,
		.timeout = checkout->checks->launcher.timeout,
		.folder = checkout->tree.folder,
		.environment = (const char *const *)checkout->tree.environment.items,
	};

	fg_single_run_execute(run, &launcher, test, checkout->checks->file);
	free(words.items);
}

/* The command is passed as the test's id, so that a {} inside it is not replaced. */
void fg_check_tree_run_shell(struct fg_single_run *run, const struct fg_check_tree *checkout,
			     const char *command)
{
	static const char *const shell[] = { "/bin/sh", "-c", "{}", NULL };

	run_words(run, checkout, shell, NULL, command);
}

void fg_check_tree_run_target(struct fg_single_run *run, const struct fg_check_tree *checkout)
{
	const struct fg_verify_checks *checks = checkout->checks;
	const char *const runner[] = { checks->launcher.runner_path, "{}", NULL };

	if (checks->target)
		fg_check_tree_run_shell(run, checkout, checks->target);
	else
		run_words(run, checkout, runner, (const char *const *)checks->launcher.command,
			  checks->test ? checks->test : "");
}

void fg_check_tree_close(struct fg_check_tree *checkout)
{
	fg_worktree_close(&checkout->tree);
	fg_strings_release(&checkout->worktree.scripts);
	free(checkout->wrapped_setup);
	checkout->wrapped_setup = NULL;
}
