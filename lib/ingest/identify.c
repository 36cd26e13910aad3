#include "ingest/identify.h"

#include "io/decompress.h"
#include "io/files.h"
#include "store/store.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START = 1 << 13, REQUIRED = 3 };

static const char *const table_endings[] = { "tsv", "csv", NULL };
static const char *const report_endings[] = { "xml", "zip", "tar", "tgz", NULL };

/* Whether the name has one of these extensions, perhaps before another, as in history.tsv.xz. */
static bool has_ending(const char *path, const char *const *endings)
{
	for (const char *dot = fg_file_name(path); (dot = strchr(dot, '.')); dot++)
		for (const char *const *ending = endings; *ending; ending++)
			if (strcspn(dot + 1, ".") == strlen(*ending) &&
			    !strncasecmp(dot + 1, *ending, strlen(*ending)))
				return true;
	return false;
}

/* We avoid fg_lines, which dies on a zip file, although that may hold good reports. */
static void read_start(const char *path, char start[START])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	*start = '\0';
	if (fd < 0)
		return;
	struct fg_decompressor *layers = fg_decompressor_open(fd);

	fg_stream_decode(fg_decompressor_stream(layers));
	ssize_t got = fg_decompressor_read(layers, start, START - 1);

	start[FG_MAX(got, 0)] = '\0';
	fg_decompressor_close(layers);
	close(fd);
}

static int required_columns_in(char *line)
{
	static const char between[] = "\t,;|\"" FG_BOM;
	bool run = false, test = false, status = false;
	char *rest;

	for (char *name = strtok_r(line, between, &rest); name;
	     name = strtok_r(NULL, between, &rest)) {
		name = fg_trim(name);
		run |= !strcasecmp(name, "run");
		test |= !strcasecmp(name, "test");
		status |= !strcasecmp(name, "status");
	}
	return run + test + status;
}

/* The largest number of required columns that any one line names. */
static int required_columns(char *start)
{
	int most = 0;
	char *rest;

	for (char *line = strtok_r(start, "\r\n", &rest); line && most < REQUIRED;
	     line = strtok_r(NULL, "\r\n", &rest)) {
		int named = required_columns_in(line);

		most = FG_MAX(most, named);
	}
	return most;
}

static bool has_header(const char *path)
{
	char start[START];

	read_start(path, start);
	/* An XML or JSON report may quote anything, including the header of a table. */
	return !strchr("<{[", start[strspn(start, FG_BOM " \t\r\n")]) &&
	       required_columns(start) == REQUIRED;
}

/* A folder may hold other tables, but results must not be left out without a word. */
static bool holds_observations(const char *path)
{
	char start[START];

	read_start(path, start);
	int named = required_columns(start);

	if (named == REQUIRED - 1)
		fg_warn("warning: %s is passed over, as its header lacks one of run, test and status",
			path);
	return named == REQUIRED;
}

/* Collects the tables under `folder`, and says whether there may be reports too. */
static bool search(const char *folder, fg_strings *tables)
{
	fg_strings names = { 0 };
	bool reports = false;

	fg_list_folder(folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *path = fg_format("%s/%s", folder, names.items[i]);
		struct stat status;

		if (!lstat(path, &status) && S_ISDIR(status.st_mode))
			reports |= !fg_store_exists(path) && search(path, tables);
		else if (has_ending(path, report_endings))
			reports = true;
		else if (has_ending(path, table_endings) && !stat(path, &status) &&
			 S_ISREG(status.st_mode) && holds_observations(path))
			fg_strings_add(tables, path);
		free(path);
	}
	fg_strings_release(&names);
	return reports;
}

void fg_identify(const char *path, fg_strings *tables, fg_strings *reports)
{
	size_t before = tables->count;

	if (!fg_exists(path))
		fg_die("%s: no such file or folder", path);
	if (fg_is_folder(path)) {
		if (search(path, tables) || tables->count == before)
			fg_strings_add(reports, path);
		return;
	}
	/*
	 * The name counts too, so that a table with a bad header gets an error about that header.
	 */
	bool table = has_header(path) ||
		     (has_ending(path, table_endings) && !has_ending(path, report_endings));

	fg_strings_add(table ? tables : reports, path);
}
