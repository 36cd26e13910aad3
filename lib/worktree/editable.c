#include "worktree/editable.h"

#include "io/files.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* pip, uv and Poetry write the project's path into a small file among the packages. */
static bool names_checkout(const char *path, const char *checkout)
{
	struct fg_buf text = { 0 };
	bool found = false;

	if (access(path, R_OK) == 0 && !fg_is_folder(path))
		fg_read_file(path, &text);
	for (const char *at = fg_buf_text(&text); !found && (at = strstr(at, checkout)); at++)
		found = strchr("/\r\n'\"", at[strlen(checkout)]) != NULL;
	fg_buf_release(&text);
	return found;
}

/* npm, pnpm and Yarn link each package of a workspace into node_modules. */
static bool leads_to_checkout(const char *path, const char *checkout)
{
	char *real = realpath(path, NULL);
	bool found = real && fg_path_is_below(real, checkout) &&
		     !strstr(real + strlen(checkout), "/node_modules/");

	free(real);
	return found;
}

static void warn_if_found(const char *folder, const char *pattern, const char *checkout,
			  bool (*is_editable)(const char *path, const char *checkout))
{
	struct fg_buf whole = { 0 };
	glob_t found = { 0 };

	for (; *folder; folder++)
		fg_buf_addf(&whole, "%s%c", strchr("*?[\\", *folder) ? "\\" : "", *folder);
	fg_buf_addf(&whole, "/%s", pattern);
	size_t count = glob(whole.data, 0, NULL, &found) == 0 ? found.gl_pathc : 0;

	for (size_t i = 0; i < count; i++)
		if (is_editable(found.gl_pathv[i], checkout)) {
			fg_warn("warning: %s is an editable install, so tests may import your checkout "
				"and not the worktree; install the project with --setup instead",
				found.gl_pathv[i]);
			break;
		}
	globfree(&found);
	fg_buf_release(&whole);
}

static void check_python_environment(const char *folder, const char *checkout)
{
	if (!folder || !*folder)
		return;
	warn_if_found(folder, "lib/python*/site-packages/*.pth", checkout, names_checkout);
	warn_if_found(folder, "lib/python*/site-packages/__editable__*.py", checkout,
		      names_checkout);
}

void fg_editable_warn(const char *checkout, const fg_strings *links)
{
	check_python_environment(getenv("VIRTUAL_ENV"), checkout);
	check_python_environment(getenv("CONDA_PREFIX"), checkout);
	for (size_t i = 0; i < links->count; i++) {
		check_python_environment(links->items[i], checkout);
		if (strstr(links->items[i], "node_modules")) {
			warn_if_found(links->items[i], "*", checkout, leads_to_checkout);
			warn_if_found(links->items[i], "@*/*", checkout, leads_to_checkout);
		}
	}
}
