#include "review/settings.h"

#include "git/git.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

/*
 * The name finds a file that was deleted. The identity finds one that the change reaches by a link.
 */
static bool leads_to_settings(const struct fg_project *project, const char *changed,
			      const char *path)
{
	const char *slash = strrchr(path, '/');
	char *location = fg_format("%s/%s", project->top, changed);
	char *folder = fg_strndup(path, slash ? (size_t)(slash - path) : 0);
	bool found = (fg_starts_with(changed, project->here) &&
		      fg_equal(changed + strlen(project->here), path)) ||
		     is_same_file(location, path) || is_same_file(location, folder);

	free(folder);
	free(location);
	return found;
}

static void add_old_text(struct fg_git *git, const char *commit, const char *changed,
			 struct fg_buf *old)
{
	char *object = fg_format("%s:%s", commit, changed);

	/* Git's modes for a regular file are 100644 and 100755. */
	if (fg_git(git, "--literal-pathspecs", "ls-tree", commit, "--", changed, NULL) &&
	    fg_starts_with(fg_buf_text(&git->out), "100")) {
		if (!fg_git(git, "cat-file", "blob", object, NULL))
			fg_die("cannot read the old settings: %s", fg_buf_text(&git->problem));
		fg_buf_add(old, fg_buf_text(&git->out), git->out.length);
	}
	free(object);
}

bool fg_review_edits_settings(const struct fg_project *project, const char *base, const char *path,
			      struct fg_buf *old)
{
	struct fg_git git = { .folder = project->top, .as_in_hook = true };
	char *range = base ? fg_format("%s..HEAD", base) : fg_strdup("--cached");
	const char *changed = NULL;

	if (!fg_git(&git, "diff", "--no-renames", "--name-only", "-z", range, "--", NULL))
		fg_die("cannot read the change: %s", fg_buf_text(&git.problem));
	do
		changed = fg_git_field(&git.out, changed);
	while (changed && !leads_to_settings(project, changed, path));
	char *edited = changed ? fg_strdup(changed) : NULL;
	bool found = edited != NULL;

	if (found)
		add_old_text(&git, base ? base : "HEAD", edited, old);
	fg_git_release(&git);
	free(edited);
	free(range);
	return found;
}
