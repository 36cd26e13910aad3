#include "worktree/worktree.h"

#include "git/git.h"
#include "io/files.h"
#include "worktree/redirect.h"
#include "worktree/withheld.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SETUP_OUTPUT_LIMIT = 1 << 16 };

/* Go's module cache, for one, leaves folders that cannot be written to. */
static const char cleaner_script[] =
	"read -r line; rm -rf \"$1\" 2>/dev/null && exit; "
	"find \"$1\" -type d ! -perm -700 -exec chmod u+rwx {} \\; ; rm -rf \"$1\"";

/*
 * Starts a process that removes `scratch` when it reads EOF from a pipe that only this program
 * holds open. So it cleans up after any exit, even by SIGKILL, which no handler of ours would see.
 */
static void start_cleaner(struct fg_worktree *tree, const char *scratch)
{
	int ends[2];

	if (pipe(ends) != 0 || (tree->cleaner = fork()) < 0) {
		rmdir(scratch);
		fg_die_errno("cannot start a process");
	}
	if (tree->cleaner == 0) {
		close(ends[1]);
		if (setsid() >= 0 && dup2(ends[0], STDIN_FILENO) >= 0)
			execl("/bin/sh", "sh", "-c", cleaner_script, "sh", scratch, (char *)NULL);
		_exit(127);
	}
	close(ends[0]);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
	tree->cleaner_pipe = ends[1];
}

/* The root has the same name as the user's, because some tools take that for the project's name. */
static void make_top(struct fg_worktree *tree)
{
	char *parent = fg_realpath(fg_temporary_folder());
	char *scratch = fg_format("%s/flakeguard-worktree.XXXXXX", parent);
	sigset_t all, before;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	if (!mkdtemp(scratch))
		fg_die_errno("cannot make %s", scratch);
	start_cleaner(tree, scratch);
	sigprocmask(SIG_SETMASK, &before, NULL);
	tree->top = fg_format("%s%s", scratch, strrchr(tree->checkout, '/'));
	fg_make_folder(tree->top);
	free(scratch);
	free(parent);
}

static char *repository_path(const char *option)
{
	char *path = fg_git_rev_parse(option), *real = fg_realpath(path);

	free(path);
	return real;
}

/* Copies a file, if it exists, to `name` in the worktree's .git. */
static void copy_git_file(const char *from, const struct fg_worktree *tree, const char *name)
{
	struct fg_buf bytes = { 0 };
	char *to = fg_format("%s/.git/%s", tree->top, name);

	if (fg_exists(from)) {
		fg_read_file(from, &bytes);
		fg_replace_file(to, fg_buf_text(&bytes), bytes.length);
	}
	fg_buf_release(&bytes);
	free(to);
}

static void write_git_file(const struct fg_worktree *tree, const char *name, const char *text)
{
	char *path = fg_format("%s/.git/%s", tree->top, name);

	fg_replace_file(path, text, strlen(text));
	free(path);
}

/* Tags come along, because builds take their version from `git describe`. */
static void make_repository(const struct fg_worktree *tree)
{
	struct fg_git user = { .folder = "." }, own = { .folder = tree->top };
	char *common = repository_path("--git-common-dir");
	char *format = fg_git_rev_parse("--show-object-format");
	char *objects = fg_format("%s/objects\n", common);
	char *shallow = fg_format("%s/shallow", common), *lfs = fg_format("%s/lfs", common);

	if (!fg_git(&own, "init", "--quiet", "--template=", "--object-format", format, NULL) ||
	    (fg_exists(lfs) && !fg_git(&own, "config", "lfs.storage", lfs, NULL)))
		fg_die("cannot make a worktree: %s", fg_buf_text(&own.problem));
	write_git_file(tree, "objects/info/alternates", objects);
	copy_git_file(shallow, tree, "shallow");
	if (fg_git(&user, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags", NULL))
		write_git_file(tree, "packed-refs", fg_buf_text(&user.out));
	fg_git_release(&user);
	fg_git_release(&own);
	free(lfs);
	free(shallow);
	free(objects);
	free(format);
	free(common);
}

/* `path` relative to the checkout's root. Its last part is not resolved: that may be a link too. */
static char *link_from_root(const char *checkout, const char *path)
{
	if (!fg_exists(path))
		fg_die("cannot link '%s': it does not exist", path);
	char *for_folder = fg_strdup(path), *for_name = fg_strdup(path);
	char *folder = fg_realpath(dirname(for_folder));
	const char *name = basename(for_name);
	char *whole = fg_format("%s/%s", folder, name);

	if (!fg_path_is_below(whole, checkout) || FG_EQUALS_ANY(name, ".", ".."))
		fg_die("cannot link '%s': it is not inside %s", path, checkout);
	char *relative = fg_strdup(whole + strlen(checkout) + 1);

	free(whole);
	free(folder);
	free(for_name);
	free(for_folder);
	return relative;
}

/* In a hook, git's variables would lead every git command back to the user's repository. */
static void build_environment(struct fg_worktree *tree)
{
	char *names = fg_git_rev_parse("--local-env-vars");

	for (char *name = strtok(names, "\n"); name; name = strtok(NULL, "\n"))
		fg_strings_add(&tree->environment, name);
	for (size_t i = 0; i < tree->withheld.count; i++)
		fg_strings_add(&tree->environment, tree->withheld.items[i]);
	FG_PUSH(tree->environment, fg_format("PWD=%s", tree->folder));
	FG_PUSH(tree->environment, fg_format("FLAKEGUARD_CHECKOUT=%s", tree->checkout));
	FG_PUSH(tree->environment, NULL);
	free(names);
}

static void warn_of_withheld(const fg_strings *withheld)
{
	struct fg_buf names = { 0 };

	fg_withheld_add_names(&names, withheld);
	if (withheld->count)
		fg_warn("withheld as secret: %s; --pass-env lets one through", names.data);
	fg_buf_release(&names);
}

void fg_worktree_open(struct fg_worktree *tree, const struct fg_worktree_settings *settings)
{
	static bool warned;

	*tree = (struct fg_worktree){ .settings = settings };
	tree->checkout = repository_path("--show-toplevel");
	tree->git_folder = repository_path("--git-dir");
	for (size_t i = 0; i < settings->links.count; i++)
		FG_PUSH(tree->links, link_from_root(tree->checkout, settings->links.items[i]));
	fg_withheld_variables(&settings->passed, &tree->withheld);
	if (!warned)
		warn_of_withheld(&tree->withheld);
	warned = true;
	make_top(tree);
	char *here = fg_realpath(".");

	tree->folder = fg_format("%s%s", tree->top, here + strlen(tree->checkout));
	free(here);
	make_repository(tree);
	build_environment(tree);
	fg_redirect_environment(tree);
}

/* During `git commit -a`, a hook's index is not the usual one. A split index has further parts. */
static void copy_index(const struct fg_worktree *tree)
{
	const char *given = getenv("GIT_INDEX_FILE");
	char *index = !given || !*given ? fg_format("%s/index", tree->git_folder)
		      : *given == '/'	? fg_strdup(given)
					: fg_format("%s/%s", tree->checkout, given);
	fg_strings names = { 0 };

	copy_git_file(index, tree, "index");
	fg_list_folder(tree->git_folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *part = fg_format("%s/%s", tree->git_folder, names.items[i]);

		if (fg_starts_with(names.items[i], "sharedindex."))
			copy_git_file(part, tree, names.items[i]);
		free(part);
	}
	fg_strings_release(&names);
	free(index);
}

/*
 * Commits a copy of the user's index, with the new objects in the worktree's repository. The copy
 * is then removed, so that the user's sparse checkout does not apply here.
 */
static char *commit_staged(const struct fg_worktree *tree, struct fg_git *own)
{
	char *parent = fg_git_resolve_commit("HEAD"),
	     *index = fg_format("%s/.git/index", tree->top);
	char *files = NULL, *commit = NULL;

	copy_index(tree);
	if (fg_git(own, "-c", "core.hooksPath=/dev/null", "write-tree", NULL))
		files = fg_git_line(own);
	if (files && fg_git(own, "-c", "user.name=FlakeGuard", "-c",
			    "user.email=flakeguard@invalid", "commit-tree", "--no-gpg-sign", "-m",
			    "What was staged", files, parent ? "-p" : NULL, parent, NULL))
		commit = fg_git_line(own);
	unlink(index);
	free(files);
	free(index);
	free(parent);
	return commit;
}

bool fg_worktree_checkout(struct fg_worktree *tree, const char *revision)
{
	struct fg_git own = { .folder = tree->top };

	free(tree->commit);
	fg_buf_cut(&tree->problem, 0);
	tree->commit = revision ? fg_git_resolve_commit(revision) : commit_staged(tree, &own);
	bool worked = tree->commit &&
		      fg_git(&own, "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false",
			     "read-tree", "-u", "--reset", "--no-recurse-submodules", tree->commit,
			     NULL) &&
		      fg_git(&own, "-c", "core.hooksPath=/dev/null", "update-ref", "--no-deref",
			     "HEAD", tree->commit, NULL);

	if (worked)
		fg_make_folder(tree->folder);
	else if (revision && !tree->commit)
		fg_buf_addf(&tree->problem, "'%s' names no commit", revision);
	else
		fg_buf_addf(&tree->problem, "cannot check out %s: %s",
			    revision ? revision : "what is staged", fg_buf_text(&own.problem));
	fg_git_release(&own);
	return worked;
}

/* Whether a folder on the way to `path` is a link, through which we would write somewhere else. */
static bool leads_through_link(char *path, size_t start)
{
	struct stat status;
	bool found = false;

	for (char *slash = path + start; !found && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		found = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
		*slash = '/';
	}
	return found;
}

static bool make_link(struct fg_worktree *tree, const char *relative)
{
	char *target = fg_format("%s/%s", tree->checkout, relative);
	char *path = fg_format("%s/%s", tree->top, relative);
	struct stat status;
	bool made = !leads_through_link(path, strlen(tree->top));

	if (made) {
		fg_make_parent(path);
		rmdir(path); /* a submodule is an empty folder */
		made = fg_redirect_link(tree, target, path) ||
		       (lstat(path, &status) == 0 &&
			(S_ISLNK(status.st_mode) || fg_strings_have(&tree->linked, relative)));
	}
	if (made && !fg_strings_have(&tree->linked, relative))
		fg_strings_add(&tree->linked, relative);
	if (!made)
		fg_buf_addf(&tree->problem,
			    "cannot link '%s': git tracks it, or it is inside another link",
			    relative);
	free(path);
	free(target);
	return made;
}

/* A copy, since an interpreter would follow a link and load the checkout's code beside it. */
static void copy_script(const struct fg_worktree *tree, const char *relative)
{
	char *from = fg_format("%s/%s", tree->checkout, relative);
	char *to = fg_format("%s/%s", tree->top, relative);
	struct fg_buf bytes = { 0 };
	struct stat status;

	if (lstat(to, &status) != 0 && errno == ENOENT &&
	    !leads_through_link(to, strlen(tree->top)) && stat(from, &status) == 0) {
		fg_read_file(from, &bytes);
		fg_replace_file(to, fg_buf_text(&bytes), bytes.length);
		chmod(to, status.st_mode & 0777);
	}
	fg_buf_release(&bytes);
	free(to);
	free(from);
}

void fg_worktree_start_setup(struct fg_worktree *tree)
{
	const struct fg_worktree_settings *settings = tree->settings;

	fg_buf_cut(&tree->problem, 0);
	fg_buf_cut(&tree->setup_output, 0);
	for (size_t i = 0; i < tree->links.count; i++)
		if (!make_link(tree, tree->links.items[i]))
			return;
	for (size_t i = 0; i < settings->scripts.count; i++)
		copy_script(tree, settings->scripts.items[i]);
	fg_redirect_environment(tree);
	if (!settings->setup || !*settings->setup)
		return;
	free(tree->setup_command);
	tree->setup_command = fg_redirect_text(tree, settings->setup);
	const char *const words[] = { "/bin/sh", "-c", tree->setup_command, NULL };

	memcpy(tree->setup_argv, words, sizeof(words));
	tree->setup =
		(struct fg_process){ .argv = tree->setup_argv,
				     .folder = tree->folder,
				     .environment = (const char *const *)tree->environment.items,
				     .timeout = (double)settings->setup_timeout,
				     .limit = SETUP_OUTPUT_LIMIT,
				     .merge = true };
	fg_process_start(&tree->setup);
}

bool fg_worktree_finish_setup(struct fg_worktree *tree)
{
	struct fg_process *setup = &tree->setup;

	if (setup->argv) {
		fg_buf_add(&tree->setup_output, fg_buf_text(&setup->out.text),
			   setup->out.text.length);
		if (fg_process_trial(setup) != FG_TRIAL_PASSED) {
			fg_buf_adds(&tree->problem, "the setup command ");
			fg_process_describe(&tree->problem, setup);
		}
		fg_process_release(setup);
		setup->argv = NULL;
		fg_redirect_environment(tree);
	}
	return !tree->problem.length;
}

bool fg_worktree_set_up(struct fg_worktree *tree)
{
	fg_worktree_start_setup(tree);
	fg_process_wait();
	fg_process_exit_if_interrupted();
	return fg_worktree_finish_setup(tree);
}

void fg_worktree_settings_release(struct fg_worktree_settings *settings)
{
	fg_strings_release(&settings->links);
	fg_strings_release(&settings->scripts);
	fg_strings_release(&settings->passed);
}

void fg_worktree_close(struct fg_worktree *tree)
{
	char *texts[] = { tree->top,	  tree->folder,	    tree->commit,
			  tree->checkout, tree->git_folder, tree->setup_command };

	if (tree->cleaner > 0) {
		close(tree->cleaner_pipe);
		waitpid(tree->cleaner, NULL, 0);
	}
	for (size_t i = 0; i < FG_LENGTH(texts); i++)
		free(texts[i]);
	fg_strings_release(&tree->environment);
	fg_strings_release(&tree->withheld);
	fg_strings_release(&tree->links);
	fg_strings_release(&tree->linked);
	fg_buf_release(&tree->problem);
	fg_buf_release(&tree->setup_output);
	*tree = (struct fg_worktree){ 0 };
}
