#include "git/changeset.h"

#include "git/paths.h"
#include "io/files.h"
#include "io/lines.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

char *fg_changeset_real_path(const struct fg_changeset *change, const char *relative)
{
	char *path =
		*relative == '/' ? fg_strdup(relative) : fg_format("%s/%s", change->root, relative);
	char *real = fg_path_real(path);

	free(path);
	return real;
}

void fg_changeset_init(struct fg_changeset *change)
{
	*change = (struct fg_changeset){ .git.folder = "." };
	change->in_git = fg_git(&change->git, "rev-parse", "--show-toplevel", NULL);
	char *top = change->in_git ? fg_git_line(&change->git) : fg_strdup(".");

	change->git.folder = change->root = fg_path_real(top);
	free(top);
}

void fg_changeset_exclude(struct fg_changeset *change, const char *path)
{
	char *real = fg_path_real(path);

	fg_map_adds(&change->excluded, real);
	free(real);
}

bool fg_changeset_excludes(const struct fg_changeset *change, const char *real_path)
{
	return fg_map_finds(&change->excluded, real_path) != FG_NONE;
}

static void add_path(struct fg_changeset *change, const char *path)
{
	char *real = fg_changeset_real_path(change, path);

	fg_map_adds(&change->real_paths, real);
	fg_strings_add(&change->paths, path);
	free(real);
}

static void add_listed(struct fg_changeset *change, char *path)
{
	if (*path == '"')
		fg_git_unquote(path);
	else
		for (char *at = path; (at = strchr(at, '\\'));)
			*at = '/';
	while (fg_starts_with(path, "./"))
		path += 2;
	if (*path)
		add_path(change, path);
}

/*
 * Recognises a line of `git diff`, --name-status, --stat or `git status`. To take it for a path
 * would hide the change.
 */
static bool is_not_a_path(const char *line)
{
	return strchr(line, '\t') || fg_starts_with(line, "diff --git ") || strstr(line, " | ") ||
	       (strspn(line, " MADRCU?") >= 3 && line[2] == ' ' && strspn(line, " ") < 2);
}

void fg_changeset_read_list(struct fg_changeset *change, const char *path)
{
	struct fg_lines in;

	fg_lines_open(&in, path);
	while (fg_lines_next(&in)) {
		for (char *at = in.text, *next; at < in.text + in.length; at = next) {
			bool refused = is_not_a_path(at);

			next = at + strlen(at) + 1;
			at = fg_trim(at);
			if (refused && *at)
				fg_lines_die(&in,
					     "'%s' is more than a path; list one path a line, as "
					     "git diff --name-only does",
					     at);
			add_listed(change, at);
		}
	}
	fg_lines_close(&in);
	change->known = true;
}

static bool is_left_out(const struct fg_changeset *change, const char *path,
			fg_changeset_filter *is_output)
{
	char *real = fg_changeset_real_path(change, path);
	bool found = fg_changeset_excludes(change, real) || is_output(path, real);

	free(real);
	return found;
}

/* Adds the paths that git has just printed. With `is_output`, they are of untracked files. */
static void add_git_output(struct fg_changeset *change, bool worked, fg_changeset_filter *is_output)
{
	if (!worked)
		fg_die("cannot list the changed files: %s", fg_buf_text(&change->git.problem));
	for (const char *path = NULL; (path = fg_git_field(&change->git.out, path));)
		if (!is_output || !is_left_out(change, path, is_output))
			add_path(change, path);
}

void fg_changeset_read_git(struct fg_changeset *change, struct fg_merge_base base,
			   fg_changeset_filter *is_output)
{
	struct fg_git *git = &change->git;

	change->base = base.commit;
	change->base_problem = base.problem;
	if (!change->base)
		return;
	add_git_output(change,
		       fg_git(git, "diff", "--name-only", "--no-renames",
			      "--ignore-submodules=untracked", "-z", change->base, "--", NULL),
		       NULL);
	add_git_output(change,
		       fg_git(git, "ls-files", "-z", "--others", "--exclude-standard", NULL),
		       is_output);
	change->known = true;
}

void fg_changeset_read_commits(struct fg_changeset *change, const char *base)
{
	char *range = base ? fg_format("%s..HEAD", base) : fg_strdup("--cached");

	change->git.as_in_hook = true;
	change->base = fg_git_resolve_commit(base ? base : "HEAD");
	add_git_output(change,
		       fg_git(&change->git, "diff", "--name-only", "--no-renames", "-z", range,
			      "--", NULL),
		       NULL);
	change->known = true;
	free(range);
}

void fg_changeset_add_ignored(struct fg_changeset *change, const char *path)
{
	char *real = fg_path_real(path);

	if (change->base && fg_path_inside(real, change->root))
		add_git_output(change,
			       fg_git(&change->git, "--literal-pathspecs", "ls-files", "-z",
				      "--others", "--ignored", "--exclude-standard", "--", real,
				      NULL),
			       NULL);
	free(real);
}

bool fg_changeset_touches(const struct fg_changeset *change, const char *path)
{
	char *real = fg_path_real(path);
	bool touched = false;

	/* Outside git we do not know where the listed paths start. */
	for (size_t i = 0; i < change->paths.count && !change->in_git && !touched; i++)
		touched = fg_path_ends_with(real, change->paths.items[i]);
	/* A list that `git diff --relative` printed starts from the current folder. */
	for (size_t i = 0; i < change->paths.count && !change->base && !touched; i++) {
		if (!fg_equal(fg_file_name(change->paths.items[i]), fg_file_name(real)))
			continue;
		char *from_here = fg_path_real(change->paths.items[i]);

		touched = fg_equal(from_here, real);
		free(from_here);
	}
	for (char *slash; !touched && (slash = strrchr(real, '/')); *slash = '\0')
		touched = fg_map_finds(&change->real_paths, real) != FG_NONE;
	free(real);
	return touched;
}

bool fg_changeset_old_blob(struct fg_changeset *change, const char *path, struct fg_buf *text)
{
	char *object = fg_format("%s:%s", change->base, path);
	bool found = fg_git(&change->git, "cat-file", "blob", object, NULL);

	if (found)
		fg_buf_add(text, fg_buf_text(&change->git.out), change->git.out.length);
	free(object);
	return found;
}

/*
 * If the absolute `path`, whose folders are no links, was a link at the base, appends its target.
 */
static bool read_old_link(struct fg_changeset *change, const char *path, struct fg_buf *target)
{
	const char *relative = fg_path_inside(path, change->root);
	char present[PATH_MAX];

	if (relative && *relative) {
		if (!fg_git(&change->git, "--literal-pathspecs", "ls-tree", change->base, "--",
			    relative, NULL))
			fg_die("cannot read the base: %s", fg_buf_text(&change->git.problem));
		/* 120000 is git's mode for a link. */
		if (change->git.out.length)
			return fg_starts_with(change->git.out.data, "120000") &&
			       fg_changeset_old_blob(change, relative, target);
		if (fg_strings_have(&change->paths, relative))
			return false;
	}
	/* Neither the base nor the change knows of it, so it is as it was. */
	ssize_t length = readlink(path, present, sizeof(present));

	if (length > 0)
		fg_buf_add(target, present, (size_t)length);
	return length > 0;
}

/*
 * Walks `path` from the folder in `real`, as the kernel would. `links` counts down to end a loop.
 */
static void walk_old_path(struct fg_changeset *change, const char *path, struct fg_buf *real,
			  int *links)
{
	char *copy = fg_strdup(path), *rest = copy;

	if (*path == '/')
		fg_buf_cut(real, 0);
	for (const char *name; (name = strsep(&rest, "/"));) {
		struct fg_buf target = { 0 };
		size_t folder = real->length;

		if (fg_equal(name, "..") && folder)
			fg_buf_cut(real, (size_t)(strrchr(real->data, '/') - real->data));
		if (!*name || FG_EQUALS_ANY(name, ".", ".."))
			continue;
		fg_buf_addf(real, "/%s", name);
		if (read_old_link(change, real->data, &target) && --*links >= 0) {
			fg_buf_cut(real, folder);
			walk_old_path(change, fg_buf_text(&target), real, links);
		}
		fg_buf_release(&target);
	}
	free(copy);
}

char *fg_changeset_old_path(struct fg_changeset *change, const char *path)
{
	if (!change->base)
		return fg_path_real(path);
	char *here = fg_path_real(".");
	struct fg_buf real = { 0 };
	int links = MAX_LINKS;

	fg_buf_adds(&real, fg_equal(here, "/") ? "" : here);
	walk_old_path(change, path, &real, &links);
	free(here);
	return fg_buf_take(&real);
}

bool fg_changeset_alters(struct fg_changeset *change, const char *path)
{
	if (fg_changeset_touches(change, path))
		return true;
	char *old = fg_changeset_old_path(change, path);
	bool altered = fg_changeset_touches(change, old);

	free(old);
	return altered;
}

void fg_changeset_old_contents(struct fg_changeset *change, const char *path, struct fg_buf *text)
{
	if (!change->base)
		return;
	char *old = fg_changeset_old_path(change, path);
	const char *relative = fg_path_inside(old, change->root);

	if (relative)
		fg_changeset_old_blob(change, relative, text);
	else if (fg_exists(old) && !fg_is_folder(old))
		fg_read_file(old, text);
	free(old);
}

const fg_strings *fg_changeset_all_files(struct fg_changeset *change)
{
	fg_strings *files = &change->all_files;
	struct fg_map seen = { 0 };

	if (change->listed)
		return files;
	if (change->in_git && fg_git(&change->git, "ls-files", "-z", NULL))
		for (const char *path = NULL; (path = fg_git_field(&change->git.out, path));)
			fg_strings_add(files, path);
	change->tracked = files->count;
	for (size_t i = 0; i < files->count; i++)
		fg_map_adds(&seen, files->items[i]);
	for (size_t i = 0; i < change->paths.count; i++)
		if (fg_map_adds_new(&seen, change->paths.items[i]))
			fg_strings_add(files, change->paths.items[i]);
	fg_map_release(&seen);
	change->listed = true;
	return files;
}

void fg_changeset_release(struct fg_changeset *change)
{
	fg_strings_release(&change->paths);
	fg_strings_release(&change->all_files);
	fg_map_release(&change->excluded);
	fg_map_release(&change->real_paths);
	fg_git_release(&change->git);
	free(change->root);
	free(change->base);
	free(change->base_problem);
}
