#include "reports/convert/repeats.h"

#include "io/archive.h"
#include "io/files.h"
#include "reports/discover/walk.h"

#include <string.h>

enum mark { ANYWHERE, PATH, FILE_NAMED, MEMBER_NAMED };

static bool note(struct fg_repeated_reports *repeats, uint64_t report, enum mark mark,
		 uint64_t value)
{
	const uint64_t key[] = { report, mark, value };

	return !fg_map_add_new(&repeats->seen, key, sizeof(key));
}

static bool was_noted(const struct fg_repeated_reports *repeats, uint64_t report, enum mark mark,
		      uint64_t value)
{
	const uint64_t key[] = { report, mark, value };

	return fg_map_find(&repeats->seen, key, sizeof(key)) != FG_NONE;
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
static bool repeats_undated(struct fg_repeated_reports *repeats, uint64_t report,
			    const struct fg_placed_report *placed)
{
	uint64_t names = hash_names(placed->path, 2);
	bool member = !placed->id.written;

	if (fg_equal(placed->path, FG_STANDARD_INPUT))
		return note(repeats, report, ANYWHERE, 0);
	if (note(repeats, report, PATH, fg_hash(0, placed->path, strlen(placed->path))) ||
	    was_noted(repeats, report, member ? FILE_NAMED : MEMBER_NAMED, names))
		return true;
	note(repeats, report, member ? MEMBER_NAMED : FILE_NAMED, names);
	return false;
}

bool fg_is_repeat(struct fg_repeated_reports *repeats, const struct fg_placed_report *placed)
{
	const struct fg_buf *text = &placed->report.text;
	uint64_t report =
		fg_hash(fg_job_hash(&placed->job) ^ placed->id.hash, text->data, text->length);
	bool repeat = placed->job.values[FG_COL_RUN] || placed->id.dated
			      ? note(repeats, report, ANYWHERE, 0)
			      : repeats_undated(repeats, report, placed);

	repeats->count += repeat;
	return repeat;
}
