#include "quarantine/match.h"

#include "base/glob.h"
#include "records/shard.h"

#include <stdlib.h>

static enum fg_quarantine_seen seen(const struct fg_quarantine_failure *failure, const char *test,
				    const char *listed)
{
	return failure->seen ? failure->seen(failure, test, listed) : FG_SEEN_NONE;
}

static bool signature_covers(const char *listed, const char *test,
			     const struct fg_quarantine_failure *failure)
{
	enum fg_signature_kind kind = fg_signature_kind(failure->signatures, listed);

	if (kind == FG_SIGNATURE_FULL)
		return true;
	/*
	 * Only the history can tie a failure to a signature that it does not show, as when its row
	 * has no detail, or to version 1 if it is not the first of its test case.
	 */
	if (kind == FG_SIGNATURE_KINDS || (kind == FG_SIGNATURE_V1 && failure->signatures->further))
		return seen(failure, test, listed) == FG_SEEN_THIS;
	return seen(failure, test, listed) != FG_SEEN_OTHERS;
}

/* Tests move between shards, so neither the job's shard counts, nor one that a glob names. */
static bool names_cell(const fg_strings *globs, const char *job)
{
	if (fg_glob_find(globs, job))
		return true;
	char *cell = fg_name_without_shard(job);
	bool found = cell && fg_glob_find(globs, cell);

	for (size_t i = 0; cell && i < globs->count && !found; i++) {
		char *glob = fg_name_without_shard(globs->items[i]);

		found = glob && (fg_glob_match(glob, cell) || fg_glob_match(glob, job));
		free(glob);
	}
	free(cell);
	return found;
}

bool fg_quarantine_covers(const struct fg_quarantine_line *line, const char *cell,
			  const struct fg_quarantine_failure *failure)
{
	if (cell && line->cells.count && !names_cell(&line->cells, cell))
		return false;
	if (!failure)
		return true;
	for (size_t i = 0; i < line->signatures.count; i++)
		if (signature_covers(line->signatures.items[i], line->test, failure))
			return true;
	return !line->signatures.count && seen(failure, line->test, NULL) != FG_SEEN_OTHERS;
}

const struct fg_quarantine_line *fg_quarantine_match(const struct fg_quarantine *list,
						     const char *test, const char *cell,
						     const struct fg_quarantine_failure *failure)
{
	const struct fg_quarantine_line *line = fg_quarantine_first(list, test);

	while (line && !fg_quarantine_covers(line, cell, failure))
		line = fg_quarantine_next(list, line);
	return line;
}
