#include "reports/convert/duplicates.h"

#include "io/archive.h"
#include "io/files.h"
#include "reports/discover/walk.h"

#include <string.h>

enum key_kind { ANYWHERE, PATH, FILE_NAMED, MEMBER_NAMED, PACKAGE };

static bool note(struct fg_duplicate_reports *duplicates, uint64_t report, enum key_kind key_kind,
		 uint64_t value)
{
	const uint64_t key[] = { report, key_kind, value };

	return !fg_map_add_new(&duplicates->seen, key, sizeof(key));
}

static bool was_noted(const struct fg_duplicate_reports *duplicates, uint64_t report,
		      enum key_kind key_kind, uint64_t value)
{
	const uint64_t key[] = { report, key_kind, value };

	return fg_map_find(&duplicates->seen, key, sizeof(key)) != FG_NONE;
}

/* Of the last names in the path, as they would be with its archives unpacked in place. */
static uint64_t hash_names(const char *path, int wanted)
{
	uint64_t hash = 0;

	for (const char *end = path + strlen(path); end > path && wanted--;) {
		const char *start = end;

		while (start > path && start[-1] != '/')
			start--;
		hash = fg_hash(hash, start, fg_archive_stem_length(start, (size_t)(end - start)));
		end = start - (start > path);
	}
	return hash;
}

/*
 * With no run and no time, equal bytes are as a rule two runs that passed alike. They are one
 * report if the path is the same, or if a file and a member of an archive end in the same names.
 */
static bool is_undated_duplicate(struct fg_duplicate_reports *duplicates, uint64_t report,
				 const struct fg_job_report *item)
{
	uint64_t names = hash_names(item->path, 2);
	bool member = !item->id.written;

	if (fg_equal(item->path, FG_STANDARD_INPUT))
		return note(duplicates, report, ANYWHERE, 0);
	if (note(duplicates, report, PATH, fg_hash(0, item->path, strlen(item->path))) ||
	    was_noted(duplicates, report, member ? FILE_NAMED : MEMBER_NAMED, names))
		return true;
	note(duplicates, report, member ? MEMBER_NAMED : FILE_NAMED, names);
	return false;
}

/* Two packages with the same tests can write the same bytes, unless those hold durations. */
static bool is_duplicate_in_job(struct fg_duplicate_reports *duplicates, uint64_t report,
				const struct fg_job_report *item)
{
	/* An archive may be a copy of any folder, whatever its name. */
	const char *package = *item->id.package && fg_is_file(item->path) ? item->id.package : "";
	bool timed = item->report.results.count && item->report.results.items->microseconds > 0;
	bool seen = note(duplicates, report, ANYWHERE, 0);
	bool in_package = note(duplicates, report, PACKAGE,
			       *package ? fg_hash(0, package, strlen(package)) : 0);

	if (timed || !*package || !item->job.values[FG_COL_RUN])
		return seen;
	return in_package || was_noted(duplicates, report, PACKAGE, 0);
}

bool fg_duplicate_reports_check(struct fg_duplicate_reports *duplicates,
				const struct fg_job_report *item)
{
	const struct fg_buf *text = &item->report.text;
	uint64_t report =
		fg_hash(fg_job_hash(&item->job) ^ item->id.hash, text->data, text->length);
	bool duplicate = item->job.values[FG_COL_RUN] || item->id.dated
				 ? is_duplicate_in_job(duplicates, report, item)
				 : is_undated_duplicate(duplicates, report, item);

	duplicates->count += duplicate;
	return duplicate;
}
