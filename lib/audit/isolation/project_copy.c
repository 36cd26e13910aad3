#include "audit/isolation/project_copy.h"

#include "git/git.h"
#include "git/paths.h"
#include "io/files.h"
#include "process/scratch.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_FILES = 200000, MAX_MEGABYTES = 1024, BLOCK = 1 << 16 };

static char *joined(const char *folder, const char *name)
{
	return *folder ? fg_format("%s/%s", folder, name) : fg_strdup(name);
}

static bool has(const char *folder, const char *name)
{
	char *path = joined(folder, name);
	bool found = fg_exists(path);

	free(path);
	return found;
}

/* With the names that start with a dot. A folder that cannot be read has none. */
static fg_strings names_in(const char *path)
{
	fg_strings names = { 0 };
	DIR *folder = opendir(path);

	for (struct dirent *entry; folder && (entry = readdir(folder));)
		if (!FG_EQUALS_ANY(entry->d_name, ".", ".."))
			fg_strings_add(&names, entry->d_name);
	if (folder)
		closedir(folder);
	fg_strings_sort(&names);
	return names;
}

/* Neither copied nor watched. */
static bool is_ignored(const char *name)
{
	return fg_equal(name, ".git") || fg_equal(name, "__pycache__");
}

/* Dependencies, builds and caches are large, or tied to their path, or slow to make again. */
static bool is_dependency_folder(const char *path, const char *name)
{
	return fg_any(has, path,
		      FG_WORDS("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt")) ||
	       FG_EQUALS_ANY(name, "node_modules", ".flakeguard");
}

struct listing {
	fg_strings linked; /* real paths */
	long long bytes;
};

/* Returns false as soon as there is too much to copy. */
static bool list_folder(struct fg_project_copy *copy, struct listing *listing, const char *below)
{
	char *folder = *below ? joined(copy->source, below) : fg_strdup(copy->source);
	fg_strings names = names_in(folder);
	bool fits = true;

	for (size_t i = 0; fits && i < names.count; i++) {
		const char *name = names.items[i];
		char *path = joined(folder, name), *relative = joined(below, name);
		struct fg_project_copy_entry entry = { 0 };

		if (!is_ignored(name) && !fg_equal(path, copy->area) &&
		    lstat(path, &entry.status) == 0) {
			bool is_folder = S_ISDIR(entry.status.st_mode);

			entry.linked = fg_strings_have(&listing->linked, path) ||
				       (is_folder && is_dependency_folder(path, name));
			fg_map_adds(&copy->paths, relative);
			FG_PUSH(copy->entries, entry);
			listing->bytes += entry.linked ? 0 : entry.status.st_size;
			fits = copy->entries.count <= MAX_FILES &&
			       listing->bytes >> 20 < MAX_MEGABYTES &&
			       (!is_folder || entry.linked || list_folder(copy, listing, relative));
		}
		free(relative);
		free(path);
	}
	fg_strings_release(&names);
	free(folder);
	return fits;
}

/* The modification time is kept, or build tools would rebuild everything. */
static void copy_file(const char *from, const char *to, const struct stat *status)
{
	const struct timespec times[] = { status->st_mtim, status->st_mtim };
	int in = open(from, O_RDONLY | O_CLOEXEC);
	char block[BLOCK];

	if (in < 0)
		return;
	int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status->st_mode & 0777);

	if (out < 0)
		fg_die_errno("cannot write %s", to);
	for (ssize_t length; (length = read(in, block, sizeof(block))) > 0;)
		fg_write_all(out, to, block, (size_t)length);
	futimens(out, times);
	close(out);
	close(in);
}

char *fg_project_copy_path(const struct fg_project_copy *copy, const char *path)
{
	if (fg_path_inside(path, copy->source))
		return fg_format("%s%s", copy->top, path + strlen(copy->source));
	return fg_strdup(path);
}

static void make_link(const char *target, const char *path)
{
	if (symlink(target, path) != 0)
		fg_die_errno("cannot make %s", path);
}

/* A link within the project is redirected to the copy. One that leaves it keeps its target. */
static void copy_link(const struct fg_project_copy *copy, const char *from, const char *to)
{
	char text[PATH_MAX] = "";

	if (!realpath(from, text)) {
		ssize_t length = readlink(from, text, sizeof(text) - 1);

		if (length <= 0)
			return;
		text[length] = '\0';
	}
	char *target = fg_project_copy_path(copy, text);

	make_link(target, to);
	free(target);
}

/* Copies each entry that is not marked as seen, and names it in `changed` if that is given. */
static void copy_missing(struct fg_project_copy *copy, struct fg_map *changed)
{
	for (uint32_t i = 0; i < copy->entries.count; i++) {
		struct fg_project_copy_entry *entry = &copy->entries.items[i];
		const char *relative = fg_map_key(&copy->paths, i);
		struct stat status;

		if (entry->seen) {
			entry->seen = false;
			continue;
		}
		char *from = joined(copy->source, relative), *to = joined(copy->top, relative);

		if (changed && entry->status.st_mode)
			fg_map_adds(changed, relative);
		if (lstat(from, &status) != 0)
			status.st_mode = 0;
		if (entry->linked)
			make_link(from, to);
		else if (S_ISDIR(status.st_mode))
			fg_make_folder(to);
		else if (S_ISLNK(status.st_mode))
			copy_link(copy, from, to);
		else if (S_ISREG(status.st_mode))
			copy_file(from, to, &status);
		if (lstat(to, &entry->status) != 0)
			entry->status.st_mode = 0;
		free(to);
		free(from);
	}
}

static bool is_unchanged(const struct stat *was, const struct stat *is)
{
	return was->st_mode == is->st_mode &&
	       (S_ISDIR(is->st_mode) ||
		(was->st_size == is->st_size && was->st_mtim.tv_sec == is->st_mtim.tv_sec &&
		 was->st_mtim.tv_nsec == is->st_mtim.tv_nsec));
}

/* Removes all that is not as it was copied, and marks the rest as seen. */
static void remove_changes(struct fg_project_copy *copy, const char *below, struct fg_map *changed)
{
	char *folder = joined(copy->top, below);
	fg_strings names = names_in(folder);

	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		char *path = joined(folder, name), *relative = joined(below, name);
		uint32_t number = fg_map_finds(&copy->paths, relative);
		struct stat status;

		if (number != FG_NONE && lstat(path, &status) == 0 &&
		    is_unchanged(&copy->entries.items[number].status, &status)) {
			copy->entries.items[number].seen = true;
			if (S_ISDIR(status.st_mode))
				remove_changes(copy, relative, changed);
		} else if (number != FG_NONE ||
			   !(is_ignored(name) || is_dependency_folder(path, name))) {
			fg_map_adds(changed, relative);
			fg_scratch_remove(path);
		}
		free(relative);
		free(path);
	}
	fg_strings_release(&names);
	free(folder);
}

static void empty_temporary(const struct fg_project_copy *copy, struct fg_map *changed)
{
	fg_strings names = names_in(copy->temporary);

	for (size_t i = 0; i < names.count; i++) {
		char *shown = joined("$TMPDIR", names.items[i]);

		/* pytest keeps its tmp_path folders on purpose, under a new name for each run. */
		if (!fg_starts_with(names.items[i], "pytest-of-"))
			fg_map_adds(changed, shown);
		free(shown);
	}
	fg_strings_release(&names);
	fg_scratch_remove(copy->temporary);
	fg_make_folder(copy->temporary);
}

void fg_project_copy_restore(struct fg_project_copy *copy, struct fg_map *changed)
{
	fg_make_folder(copy->top);
	remove_changes(copy, "", changed);
	copy_missing(copy, changed);
	empty_temporary(copy, changed);
}

/*
 * Builds ask git for their version, so the copy needs a repository. One of its own keeps tests away
 * from the user's.
 */
static void clone_repository(const struct fg_project_copy *copy)
{
	struct fg_git git = { .folder = copy->top };

	if (has(copy->source, ".git") &&
	    fg_git(&git, "clone", "--quiet", "--shared", "--no-checkout", "--template=", "--origin",
		   "origin", "--", copy->source, ".", NULL) &&
	    fg_git(&git, "remote", "remove", "origin", NULL))
		fg_git(&git, "-c", "core.hooksPath=/dev/null", "read-tree", "HEAD", NULL);
	fg_git_release(&git);
}

void fg_project_copy_open(struct fg_project_copy *copy, const char *scratch,
			  const fg_strings *links)
{
	char *here = fg_realpath("."), *parent = fg_realpath(scratch);
	struct listing listing = { 0 };

	*copy = (struct fg_project_copy){ .source = fg_path_work_tree(here),
					  .area = joined(parent, "copy") };
	/* The root keeps its name, from which some tools take the project's. */
	copy->top = fg_format("%s/of%s", copy->area, strrchr(copy->source, '/'));
	copy->folder = fg_project_copy_path(copy, here);
	copy->temporary = joined(copy->area, "tmp");
	for (size_t i = 0; links && i < links->count; i++)
		FG_PUSH(listing.linked, fg_realpath(links->items[i]));
	if (list_folder(copy, &listing, "")) {
		fg_make_folder(copy->top);
		fg_make_folder(copy->temporary);
		clone_repository(copy);
		copy_missing(copy, NULL);
	} else {
		copy->problem = fg_format("%s holds more than %d files or %d MB", copy->source,
					  MAX_FILES, MAX_MEGABYTES);
	}
	fg_strings_release(&listing.linked);
	free(parent);
	free(here);
}

void fg_project_copy_close(struct fg_project_copy *copy)
{
	char *texts[] = { copy->source,	   copy->top,	  copy->folder,
			  copy->temporary, copy->problem, copy->area };

	fg_scratch_remove(copy->area);
	for (size_t i = 0; i < FG_LENGTH(texts); i++)
		free(texts[i]);
	fg_map_release(&copy->paths);
	free(copy->entries.items);
}
