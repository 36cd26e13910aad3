#include "services/jenkins/archive.h"

#include "base/map.h"
#include "http/url.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>

enum { FILES_WORTH_A_ZIP = 4 };

struct folders {
	struct fg_map paths; /* each ends in a slash, but for the top, which is "" */
	FG_ARRAY(struct folder {
		long reports;	       /* directly in it */
		const char *extension; /* of the first of those */
		bool has_other_files;
	})
	items;
};

/* A path that climbs would take the token to another page of Jenkins. */
static bool may_be_report(const char *path)
{
	return FG_ENDS_WITH_ANY(path, ".xml", ".json", ".jsonl", ".trx", ".tap") &&
	       !FG_STARTS_WITH_ANY(path, "/", "../") && !strstr(path, "/../");
}

/* The length of the next longer folder's path after that of `length` bytes; 0 after the last. */
static size_t next_folder(const char *path, size_t length)
{
	const char *slash = strchr(path + length, '/');

	return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Surefire writes a .txt beside each report. */
static void note_file(struct folders *folders, const char *path)
{
	bool other = !may_be_report(path) && !fg_ends_with(path, ".txt");
	size_t length = 0;
	uint32_t number;

	do {
		number = fg_map_add(&folders->paths, path, length);
		if (number == folders->items.count)
			FG_PUSH(folders->items, (struct folder){ 0 });
		folders->items.items[number].has_other_files |= other;
	} while ((length = next_folder(path, length)));
	if (may_be_report(path) && !folders->items.items[number].reports++)
		folders->items.items[number].extension = strrchr(path, '.');
}

/* The outermost folder around the file that is worth a zip, or else the file. Free it. */
static char *download_for(const struct folders *folders, const char *path)
{
	size_t length = 0;

	do {
		struct folder folder =
			folders->items.items[fg_map_find(&folders->paths, path, length)];

		if (folder.reports >= FILES_WORTH_A_ZIP && !folder.has_other_files)
			return fg_format("%.*s*%s", (int)length, path, folder.extension);
	} while ((length = next_folder(path, length)));
	return fg_strdup(path);
}

void fg_jenkins_choose_files(const cJSON *artifacts, fg_strings *paths)
{
	struct folders folders = { 0 };
	struct fg_map chosen = { 0 };
	const cJSON *file;

	cJSON_ArrayForEach (file, artifacts)
		note_file(&folders, fg_json_text(file, "relativePath"));
	cJSON_ArrayForEach (file, artifacts) {
		const char *path = fg_json_text(file, "relativePath");
		char *download = may_be_report(path) ? download_for(&folders, path) : NULL;

		if (download && fg_map_adds_new(&chosen, download))
			fg_strings_add(paths, download);
		free(download);
	}
	fg_map_release(&chosen);
	fg_map_release(&folders.paths);
	free(folders.items.items);
}

char *fg_jenkins_file_address(const char *path)
{
	const char *name = fg_file_name(path);
	bool folder = fg_starts_with(name, "*.");
	char *plain = fg_strndup(path, folder ? (size_t)(name - path) : strlen(path));
	char *escaped = fg_url_escape_path(plain);
	char *address = fg_format("artifact/%s%s", escaped, folder ? "*zip*/reports.zip" : "");

	free(escaped);
	free(plain);
	return address;
}
