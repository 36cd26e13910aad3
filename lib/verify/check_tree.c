#include "verify/check_tree.h"

#include "io/files.h"
#include "worktree/redirect.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef FG_ARRAY(const char *) word_list;

/* The wrapper and the setup travel in variables, which spares quoting them. */
static void extend_environment(struct fg_check_tree *checkout)
{
	const struct fg_verify_checks *checks = checkout->checks;
	fg_strings *changes = &checkout->tree.environment;
	char *setup = fg_redirect_text(&checkout->tree,
				       checkout->wrapped_setup ? checks->worktree.setup : "");

	changes->count--; /* its NULL */
	FG_PUSH(*changes, fg_format("FLAKEGUARD_WORKTREE=%s", checkout->tree.top));
	if (checks->wrapper)
		FG_PUSH(*changes, fg_format("FLAKEGUARD_WRAPPER=%s", checks->wrapper));
	if (checkout->wrapped_setup)
		FG_PUSH(*changes, fg_format("FLAKEGUARD_SETUP=%s", setup));
	free(setup);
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

static struct fg_launcher launcher_in(const struct fg_check_tree *checkout)
{
	static const char *const wrapping[] = { "/bin/sh", "-c",
						"eval \"$FLAKEGUARD_WRAPPER\"' \"$@\"'", "sh",
						NULL };
	struct fg_launcher launcher = checkout->checks->launcher;

	fg_launcher_enter(&launcher, &checkout->tree);
	launcher.wrapper = checkout->checks->wrapper ? wrapping : NULL;
	launcher.under = (struct fg_condition){ 0 };
	return launcher;
}

/* The command is passed as the test's id, so that a {} inside it is not replaced. */
static void run_shell(struct fg_single_run *run, const struct fg_check_tree *checkout,
		      const char *command, const struct fg_condition *under)
{
	static const char *const shell[] = { "/bin/sh", "-c", "{}", NULL };
	struct fg_launcher launcher = launcher_in(checkout);
	char *redirected = fg_redirect_text(&checkout->tree, command);

	launcher.command = (char **)shell;
	launcher.runner_path = NULL;
	launcher.names_test = false;
	launcher.under = *under;
	fg_single_run_execute(run, &launcher, redirected, checkout->checks->file);
	free(redirected);
}

void fg_check_tree_run_shell(struct fg_single_run *run, const struct fg_check_tree *checkout,
			     const char *command)
{
	run_shell(run, checkout, command, &(struct fg_condition){ 0 });
}

void fg_check_tree_run_target(struct fg_single_run *run, const struct fg_check_tree *checkout,
			      const struct fg_condition *under)
{
	const struct fg_verify_checks *checks = checkout->checks;
	struct fg_launcher launcher = launcher_in(checkout);

	launcher.under = *under;
	if (checks->target)
		run_shell(run, checkout, checks->target, under);
	else
		fg_single_run_execute(run, &launcher, checks->test ? checks->test : "",
				      checks->file);
}

void fg_check_tree_run_test(struct fg_single_run *run, const struct fg_check_tree *checkout,
			    const char *test, const char *setting, long timeout)
{
	struct fg_launcher launcher = launcher_in(checkout);
	word_list environment = { 0 };

	for (const char *const *change = launcher.environment; *change; change++)
		FG_PUSH(environment, *change);
	FG_PUSH(environment, setting);
	FG_PUSH(environment, NULL);
	launcher.environment = environment.items;
	if (timeout)
		launcher.timeout = FG_MAX(timeout, 0);
	fg_single_run_execute(run, &launcher, test, NULL);
	free((void *)environment.items);
}

/* A check has run in the worktree, so the path may by now be a link that leads out of it. */
void fg_check_tree_overwrite(const struct fg_check_tree *checkout, const char *path,
			     const char *text)
{
	char *whole = fg_format("%s/%s", checkout->tree.top, path), *real = realpath(whole, NULL);
	int fd = real && fg_path_is_below(real, checkout->tree.top)
			 ? open(real, O_WRONLY | O_TRUNC | O_CLOEXEC)
			 : -1;

	if (fd >= 0) {
		fg_write_all(fd, real, text, strlen(text));
		close(fd);
	}
	free(real);
	free(whole);
}

void fg_check_tree_close(struct fg_check_tree *checkout)
{
	fg_worktree_close(&checkout->tree);
	fg_strings_release(&checkout->worktree.scripts);
	free(checkout->wrapped_setup);
	checkout->wrapped_setup = NULL;
}
