#include "worktree/redirect.h"

#include "git/git.h"
#include "io/files.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "worktree/sitecustomize.py.inc"

#define SEPARATORS " \t\n:;,=&|()<>'\"`"

/* Deep enough for node_modules/@scope/package. */
enum { LINK_DEPTH = 2 };

extern char **environ;

static bool is_tracked(const struct fg_worktree *tree, const char *relative)
{
	struct fg_git git = { .folder = tree->checkout };
	bool tracked = fg_git(&git, "--literal-pathspecs", "ls-files", "--", relative, NULL) &&
		       git.out.length;

	fg_git_release(&git);
	return tracked;
}

/* `rest` is what follows the checkout's root in a path: nothing, or a slash and more, up to one of
 * `ends`. */
static bool belongs_in_worktree(const struct fg_worktree *tree, const char *rest, const char *ends)
{
	char *relative = fg_strndup(rest, strcspn(rest, ends));
	char *path = fg_format("%s%s", tree->top, relative);
	bool belongs = !fg_starts_with(relative, "/../") && !fg_path_inside(relative, "/.git") &&
		       (access(path, F_OK) == 0 || is_tracked(tree, relative + 1));

	free(path);
	free(relative);
	return belongs;
}

/* The checkout's root as the shell spells it, which may be through a link. */
static char *logical_root(const struct fg_worktree *tree)
{
	const char *here = getenv("PWD");
	char *root = fg_strdup(here && *here == '/' ? here : tree->checkout);

	fg_cut_suffix(root, tree->folder + strlen(tree->top));
	char *real = realpath(root, NULL);

	if (!real || !fg_equal(real, tree->checkout)) {
		free(root);
		root = fg_strdup(tree->checkout);
	}
	free(real);
	return root;
}

/* What follows `root`, if a path at `at` starts with it; else NULL. */
static const char *after_root(const char *at, const char *root)
{
	return fg_starts_with(at, root) && strchr("/" SEPARATORS, at[strlen(root)])
		       ? at + strlen(root)
		       : NULL;
}

/* A path may follow a flag of one letter, as in -I/path, or be a file: URL. */
static bool may_start_path(const char *text, const char *at)
{
	return at == text || strchr("/" SEPARATORS, at[-1]) || (at - text >= 2 && at[-2] == '-');
}

char *fg_redirect_text(const struct fg_worktree *tree, const char *text)
{
	char *logical = logical_root(tree);
	struct fg_buf out = { 0 };

	for (const char *at = text; *at;) {
		const char *rest = after_root(at, tree->checkout);

		if (!rest)
			rest = after_root(at, logical);
		/* A space may end the path, or be part of it. */
		if (rest && may_start_path(text, at) &&
		    (belongs_in_worktree(tree, rest, SEPARATORS "*?[{$") ||
		     belongs_in_worktree(tree, rest, ":'\""))) {
			fg_buf_adds(&out, tree->top);
			at = rest;
		} else {
			fg_buf_addc(&out, *at++);
		}
	}
	free(logical);
	return fg_buf_take(&out);
}

char *fg_redirect_runner(const struct fg_worktree *tree, const char *path)
{
	char *copy = fg_redirect_text(tree, path);
	struct fg_buf ours = { 0 }, theirs = { 0 };

	if (!fg_equal(copy, path) && fg_is_file(copy) && access(copy, X_OK) == 0) {
		fg_read_file(path, &ours);
		fg_read_file(copy, &theirs);
	}
	if (!ours.length || ours.length != theirs.length ||
	    memcmp(ours.data, theirs.data, ours.length) != 0) {
		free(copy);
		copy = fg_strdup(path);
	}
	fg_buf_release(&ours);
	fg_buf_release(&theirs);
	return copy;
}

/* Takes ownership of `setting`, which is NAME=VALUE. A variable that is unset stays so. */
static void set_variable(fg_strings *environment, char *setting)
{
	size_t length = strcspn(setting, "=");

	for (char **old = environment->items; *old; old++)
		if (!strncmp(*old, setting, length) && strchr("=", (*old)[length])) {
			char *unused = (*old)[length] ? *old : setting;

			*old = (*old)[length] ? setting : *old;
			free(unused);
			return;
		}
	environment->items[environment->count - 1] = setting;
	FG_PUSH(*environment, NULL);
}

/* The hook is kept inside the worktree, since a sandbox may hide everything else. */
static void add_python_hook(struct fg_worktree *tree)
{
	char *hook = fg_format("%s/.git/python/sitecustomize.py", tree->top);
	const char *given = getenv("PYTHONPATH");
	char *rest = fg_redirect_text(tree, given ? given : "");

	if (!fg_exists(hook))
		fg_replace_file(hook, sitecustomize_py, strlen(sitecustomize_py));
	set_variable(&tree->environment,
		     fg_format("PYTHONPATH=%s/.git/python%s%s", tree->top, *rest ? ":" : "", rest));
	free(rest);
	free(hook);
}

void fg_redirect_environment(struct fg_worktree *tree)
{
	char *logical = logical_root(tree);

	for (char **setting = environ; *setting; setting++)
		if ((strstr(*setting, tree->checkout) || strstr(*setting, logical)) &&
		    !FG_STARTS_WITH_ANY(*setting, "PWD=", "OLDPWD=", "HOME=", "TMPDIR=", "FG_",
					"FLAKEGUARD_CHECKOUT=", "FLAKEGUARD_WORKTREE=", "GIT_"))
			set_variable(&tree->environment, fg_redirect_text(tree, *setting));
	add_python_hook(tree);
	free(logical);
}

/* Where the link at `path` should lead, if it leads out of `lent` to the project; else NULL. */
static char *redirected_target(const struct fg_worktree *tree, const char *lent, const char *path)
{
	char *real = realpath(path, NULL), *target = NULL;

	if (real && fg_path_inside(real, tree->checkout) && !fg_path_inside(real, lent) &&
	    !strstr(real + strlen(tree->checkout), "/node_modules/"))
		target = fg_redirect_text(tree, real);
	if (target && fg_equal(target, real)) {
		free(target);
		target = NULL;
	}
	free(real);
	return target;
}

/* Unlike fg_list_folder(), this includes hidden names such as .bin. */
static void list_all(const char *path, fg_strings *names)
{
	DIR *folder = opendir(path);

	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		if (!FG_EQUALS_ANY(entry->d_name, ".", ".."))
			fg_strings_add(names, entry->d_name);
	if (folder)
		closedir(folder);
}

/* Makes `to` only if `from` is or holds a link to the project, and returns whether it did. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool mirror(const struct fg_worktree *tree, const char *lent, const char *from,
		   const char *to, int depth)
{
	struct stat status;
	fg_strings names = { 0 };
	bool made = false;

	if (lstat(from, &status) == 0 && S_ISLNK(status.st_mode)) {
		char *target = redirected_target(tree, lent, from);

		if (target)
			fg_make_parent(to);
		made = target && symlink(target, to) == 0;
		free(target);
		return made;
	}
	if (depth)
		list_all(from, &names);
	/* The second round links whatever the first did not make. */
	for (size_t i = 0; i < (made ? 2 : 1) * names.count; i++) {
		char *inner_from = fg_format("%s/%s", from, names.items[i % names.count]);
		char *inner_to = fg_format("%s/%s", to, names.items[i % names.count]);

		if (i < names.count)
			made |= mirror(tree, lent, inner_from, inner_to, depth - 1);
		else if (lstat(inner_to, &status) != 0 && symlink(inner_from, inner_to) != 0)
			fg_die_errno("cannot link %s", inner_from);
		free(inner_from);
		free(inner_to);
	}
	fg_strings_release(&names);
	return made;
}

bool fg_redirect_link(const struct fg_worktree *tree, const char *target, const char *path)
{
	struct stat status;

	return lstat(path, &status) != 0 &&
	       (mirror(tree, target, target, path, LINK_DEPTH) || symlink(target, path) == 0);
}
