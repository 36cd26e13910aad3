#include "formats/vitest_root.h"

#include "base/text.h"
#include "reports/test_id.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The length of the folder that holds the first `length` bytes of the path, with its slash. */
static size_t folder_length(const char *path, size_t length)
{
	while (length && path[length - 1] != '/')
		length--;
	return length;
}

static bool holds(const char *folder, size_t length, const char *name, const char *extension)
{
	char *path = fg_format("%.*s%s%s", (int)length, folder, name, extension);
	bool found = !access(path, F_OK);

	free(path);
	return found;
}

static bool holds_settings(const char *folder, size_t length)
{
	static const char *const names[] = { "vitest.config", "vite.config", "vitest.workspace" };
	static const char *const extensions[] = { ".ts", ".mts", ".cts", ".js", ".mjs", ".cjs" };

	for (size_t i = 0; i < FG_LENGTH(names); i++)
		for (size_t j = 0; j < FG_LENGTH(extensions); j++)
			if (holds(folder, length, names[i], extensions[j]))
				return true;
	return false;
}

/* Where the longest end of `path` starts that names a file below the current folder, or 0. */
static size_t start_in_checkout(const char *path, size_t common)
{
	for (size_t at = 1; at <= common; at++)
		if (path[at - 1] == '/' && path[at] != '/' && !access(path + at, F_OK))
			return at;
	return 0;
}

/* The nearest folder with a package or with settings, at or above `common`; or 0. */
static size_t root_on_disk(const char *path, size_t common)
{
	size_t start = start_in_checkout(path, common);

	/* Settings here may list packages as projects, whose paths then start here. */
	if (start && holds_settings("", 0))
		return start;
	if (!access(path, F_OK))
		start = 0;
	else if (!start)
		return 0;
	for (size_t at = common; at > start; at = folder_length(path, at - 1))
		if (holds(path + start, at - start, "package.json", "") ||
		    holds_settings(path + start, at - start))
			return at;
	return start ? start : start_in_checkout(path, common);
}

/* GitHub's checkouts are in work/NAME/NAME, and the name may be one that folders of tests have. */
static size_t checkout_length(const char *path, size_t common)
{
	for (size_t at = 0, length; at < common; at += length) {
		length = strcspn(path + at, "/") + 1;
		if (at + 2 * length <= common && !strncmp(path + at, path + at + length, length))
			return at + 2 * length;
	}
	return 0;
}

static size_t root_by_names(const char *path, size_t common)
{
	size_t checkout = checkout_length(path, common);
	/* These belong to the machine, as in /usr/src/app and /var/lib/jenkins. */
	bool system = FG_STARTS_WITH_ANY(path, "/usr/src/", "/var/lib/");

	for (size_t at = checkout ? checkout : system ? strlen("/usr/src/") : 1; at < common; at++)
		if (path[at - 1] == '/' &&
		    FG_STARTS_WITH_ANY(path + at, "src/", "test/", "tests/", "__tests__/", "spec/",
				       "specs/", "lib/"))
			return at;
	return checkout ? checkout : common;
}

size_t fg_vitest_root_length(const struct fg_results *report, size_t first)
{
	const char *path = NULL;
	size_t common = 0;

	for (size_t i = first; i < report->results.count; i++) {
		const char *file = fg_results_text(report, report->results.items[i].file);

		if (!*file)
			continue;
		if (!path)
			common = folder_length(path = file, strlen(file));
		while (strncmp(path, file, common) != 0)
			common = folder_length(path, common - 1);
	}
	if (!common || !fg_is_absolute_path(path))
		return 0;
	size_t root = root_on_disk(path, common);

	return root ? root : root_by_names(path, common);
}
