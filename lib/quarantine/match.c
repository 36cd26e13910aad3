#include "quarantine/match.h"

#include "base/glob.h"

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

bool fg_quarantine_covers(const struct fg_quarantine_line *line, const char *cell,
			  const struct fg_quarantine_failure *failure)
{
	if (cell && line->cells.count && !fg_glob_find(&line->cells, cell))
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
