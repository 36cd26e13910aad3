#include "lint/project.h"

#include "base/glob.h"
#include "git/paths.h"
#include "io/files.h"
#include "lint/parse/language.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void fg_project_open(struct fg_project *project)
{
	char *current = realpath(".", NULL);

	if (!current)
		fg_die_errno("cannot find the current folder");
	*project =
		(struct fg_project){ .top = fg_equal(current, "/") ? fg_strdup("")
								   : fg_path_work_tree(current) };
	const char *below = current + strlen(project->top);

	project->here = *below && below[1] ? fg_format("%s/", below + 1) : fg_strdup("");
	free(current);
}

void fg_project_release(struct fg_project *project)
{
	free(project->top);
	free(project->here);
	fg_test_paths_release(&project->test_paths);
}

bool fg_project_is_vendored(const char *name)
{
	return FG_EQUALS_ANY(name, "node_modules", "vendor", "third_party", "site-packages",
			     "testdata");
}

/* Any Rust file counts, because Rust keeps unit tests in the file that they test. */
static bool has_usual_name(const char *rooted)
{
	char *parts = fg_strdup(rooted), *rest = NULL;
	bool vendored = false;

	for (char *part = strtok_r(parts, "/", &rest); part; part = strtok_r(NULL, "/", &rest))
		vendored = vendored || fg_project_is_vendored(part);
	free(parts);
	return !vendored && (fg_test_paths_is_usual(rooted) || fg_ends_with(rooted, ".rs"));
}

bool fg_project_is_test_file(const struct fg_project *project, const char *path)
{
	if (!fg_language_of_path(path))
		return false;
	char *rooted = fg_format("/%s", path);
	bool is_test = !fg_glob_find(&project->test_paths.exclude, rooted) &&
		       (project->test_paths.include.count
				? fg_glob_find(&project->test_paths.include, rooted) != NULL
				: has_usual_name(rooted));

	free(rooted);
	return is_test;
}

char *fg_project_from_top(const struct fg_project *project, const char *typed)
{
	char *real = fg_path_real(typed);
	const char *inside = fg_path_inside(real, project->top);
	char *path = fg_strdup(inside ? inside : real);

	free(real);
	return path;
}

char *fg_project_from_here(const struct fg_project *project, const char *path)
{
	struct fg_buf out = { 0 };
	const char *here = *path == '/' ? "" : project->here;

	for (size_t part; *here && !strncmp(here, path, part = strcspn(here, "/") + 1);) {
		here += part;
		path += part;
	}
	for (; *here; here++)
		if (*here == '/')
			fg_buf_adds(&out, "../");
	fg_buf_adds(&out, path);
	return fg_buf_take(&out);
}

char *fg_project_find_file(const struct fg_project *project, const char *untrusted_path)
{
	char *joined = *untrusted_path == '/' ? fg_strdup(untrusted_path)
					      : fg_format("%s/%s", project->top, untrusted_path);
	char *real = realpath(joined, NULL);
	struct stat status;

	free(joined);
	if (real && fg_path_inside(real, project->top) && !stat(real, &status) &&
	    S_ISREG(status.st_mode))
		return real;
	free(real);
	return NULL;
}
