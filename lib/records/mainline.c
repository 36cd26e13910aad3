#include "records/mainline.h"

#include "base/text.h"

#define HEADS "refs/heads/"

/* In order of preference. */
static const char *const usual_names[] = { "main", "master" };

const char *fg_branch_short_name(const char *branch)
{
	return fg_starts_with(branch, HEADS) ? branch + sizeof(HEADS) - 1 : branch;
}

const char *fg_mainline_choose(const char *configured, const struct fg_map *branches,
			       const char *fallback)
{
	if (configured)
		return fg_branch_short_name(configured);
	for (size_t i = 0; i < FG_LENGTH(usual_names); i++)
		if (fg_map_finds(branches, usual_names[i]) != FG_NONE)
			return usual_names[i];
	return fallback;
}

bool fg_mainline_matches(const char *mainline, const char *branch)
{
	if (mainline && *mainline)
		return fg_equal(branch, fg_branch_short_name(mainline));
	for (size_t i = 0; i < FG_LENGTH(usual_names); i++)
		if (fg_equal(branch, usual_names[i]))
			return true;
	return false;
}
