#include "suite/fresh.h"

#include "base/sha256.h"
#include "base/text.h"
#include "formats/registry.h"
#include "io/files.h"
#include "suite/interface/command.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Other people's files, and copies that a build makes of fixtures or of reports. */
#define NOT_REPORTS ".git .flakeguard node_modules site-packages test-classes junitreports"

enum { SMALL_FILE = 512, COARSE_TICK = 2 };

static bool has_element(const char *text)
{
	for (; (text = strchr(text, '<')); text++)
		if (isalpha((unsigned char)text[1]))
			return true;
	return false;
}

/* `lower` is the path in lower case. */
static bool holds_report(const char *path, const char *lower)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct fg_stream in = fg_stream_of_fd(&fd);

	if (fd < 0)
		return false;
	int format = fg_formats_detect(&in);
	/* A log can look like TAP, so that counts only in a file with its own extension. */
	bool found = format != FG_NO_FORMAT && !fg_equal(fg_formats_name(format), "tap");

	/* A crash can leave a report empty, and then only its name gives it away. */
	if (!found && fg_ends_with(lower, ".xml") && in.end - in.next <= SMALL_FILE)
		found = (strstr(lower, "junit") || strstr(lower, "test") ||
			 strstr(lower, "report")) &&
			!has_element(in.next);
	fg_stream_release(&in);
	close(fd);
	return found;
}

/* XML and JSON have many uses, so their contents decide. A format's own extension is enough. */
static bool is_report(const char *path, bool in_testdata)
{
	char *lower = fg_lowercase(fg_strdup(path));
	bool found = false;

	if (strchr(path, '\n')) {
		if (fg_ends_with(lower, ".xml"))
			fg_die("the XML file %s has a line break in its name; rename it", path);
	} else if (fg_ends_with(lower, ".xml")) {
		found = holds_report(path, lower);
	} else if (FG_ENDS_WITH_ANY(lower, ".json", ".jsonl")) {
		found = !in_testdata && holds_report(path, lower);
	} else {
		found = !in_testdata && fg_formats_by_extension(path, strlen(path)) != FG_NO_FORMAT;
	}
	free(lower);
	return found;
}

static void search_folder(const char *folder, bool in_testdata, fg_strings *paths)
{
	/* A folder that we may not read, such as a database's, is no reason to stop. */
	DIR *entries = opendir(folder);

	for (const struct dirent *entry; entries && (entry = readdir(entries));) {
		const char *name = entry->d_name;
		char *path =
			fg_format("%s%s%s", folder, fg_ends_with(folder, "/") ? "" : "/", name);
		struct stat status;

		if (!fg_suite_word_matches(name, ". .. " NOT_REPORTS) &&
		    !fg_ends_with(path, "/build/resources") && !lstat(path, &status)) {
			if (S_ISDIR(status.st_mode))
				search_folder(path, in_testdata || fg_equal(name, "testdata"),
					      paths);
			else if (S_ISREG(status.st_mode) && is_report(path, in_testdata))
				fg_strings_add(paths, path);
		}
		free(path);
	}
	if (entries)
		closedir(entries);
}

static void add_reports_at(const char *name, fg_strings *paths)
{
	bool anchored = *name == '/' || fg_equal(name, ".") || fg_starts_with(name, "./");
	char *path = fg_format("%s%s", anchored ? "" : "./", name);

	if (fg_is_folder(path))
		search_folder(path, false, paths);
	else if (fg_is_file(path))
		fg_strings_add(paths, path);
	free(path);
}

void fg_fresh_list_reports(const char *where, fg_strings *paths)
{
	glob_t matches = { 0 };

	if (fg_exists(where)) {
		add_reports_at(where, paths);
	} else if (!glob(where, 0, NULL, &matches)) {
		for (size_t i = 0; i < matches.gl_pathc; i++)
			add_reports_at(matches.gl_pathv[i], paths);
		globfree(&matches);
	}
	fg_strings_sort(paths);
}

static char *stamp_of(const char *path, struct stat *status)
{
	if (stat(path, status) != 0)
		fg_die_errno("cannot read %s", path);
	return fg_format("%lld.%09ld %s", (long long)status->st_mtim.tv_sec,
			 status->st_mtim.tv_nsec, fg_sha256_file(path).hex);
}

void fg_fresh_note_old_reports(const fg_strings *report_paths, struct fg_map *old)
{
	fg_strings paths = { 0 };
	bool coarse = false;

	for (size_t i = 0; i < report_paths->count; i++)
		fg_fresh_list_reports(report_paths->items[i], &paths);
	for (size_t i = 0; i < paths.count; i++) {
		struct stat status;
		char *stamp = stamp_of(paths.items[i], &status);

		fg_map_adds(old, stamp);
		coarse |= !status.st_mtim.tv_nsec &&
			  llabs((long long)(status.st_mtim.tv_sec - time(NULL))) < COARSE_TICK;
		free(stamp);
	}
	/*
	 * Where dates are whole seconds, the same bytes written again at once would look untouched.
	 */
	if (coarse)
		sleep(COARSE_TICK);
	fg_strings_release(&paths);
}

bool fg_fresh_is_new(const struct fg_map *old, const char *path)
{
	struct stat status;
	char *stamp = stamp_of(path, &status);
	bool fresh = fg_map_finds(old, stamp) == FG_NONE;

	free(stamp);
	return fresh;
}
