#include "reports/convert/layout.h"

#include "base/text.h"
#include "io/archive.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NAME_LIMIT = 255 };

struct capture {
	const char *start;
	size_t length;
};

/* The column that "{name}" at `text` stands for, or FG_JOB_COLUMNS. */
static enum fg_job_column column_at(const char *text)
{
	size_t length = strcspn(text + 1, "}");
	enum fg_job_column column = FG_COL_REPO;

	for (; column < FG_JOB_COLUMNS; column++) {
		const char *name = fg_observation_columns[column].name;

		if (text[1 + length] && strlen(name) == length &&
		    !strncasecmp(text + 1, name, length))
			break;
	}
	return column;
}

char *fg_layout_check(const char *layout)
{
	bool used[FG_JOB_COLUMNS] = { false };

	if (!strchr(layout, '{'))
		return fg_format("the layout '%s' names no column; try '{run}/{cell}.xml'", layout);
	for (const char *at = layout; (at = strchr(at, '{')); at++) {
		enum fg_job_column column = column_at(at);

		if (column == FG_JOB_COLUMNS)
			return fg_format("the layout '%s' has an unknown column at '%s'; expected "
					 "{run}, {cell}, {commit} or another job column",
					 layout, at);
		if (used[column])
			return fg_format(
				"the layout '%s' names {%s} twice; write * for one of them", layout,
				fg_observation_columns[column].name);
		used[column] = true;
	}
	return NULL;
}

/* Whether the pattern takes up the path's next folders or, if `may_be_file`, all of it. */
static bool match(const char *pattern, const char *path, bool may_be_file, struct capture *captures)
{
	for (; *pattern && *pattern != '{' && *pattern != '*'; pattern++, path++)
		if (*pattern != *path)
			return false;
	if (!*pattern) {
		size_t rest = strcspn(path, "/");

		/* What is left of "a.xml.gz" after "{cell}.xml" does not count. */
		if (rest && fg_archive_stem_length(path - 1, rest + 1) > 1)
			return false;
		return path[rest] || may_be_file;
	}
	bool star = *pattern == '*';
	const char *rest = star ? pattern + 1 : strchr(pattern, '}') + 1;
	size_t most = strcspn(path, "/");

	for (size_t length = !star; length <= FG_MIN(most, NAME_LIMIT); length++) {
		if (!match(rest, path + length, may_be_file, captures))
			continue;
		if (!star)
			captures[column_at(pattern)] =
				(struct capture){ path, fg_archive_stem_length(path, length) };
		return true;
	}
	return false;
}

static bool locate(const char *pattern, const char *path, const char *below,
		   struct capture *captures)
{
	bool names_file = !fg_ends_with(pattern, "}");

	if (below && match(pattern, below, names_file, captures))
		return true;
	/* Nothing anchors "{run}/{cell}": moved up a level, it would take the wrong folders. */
	if (below && !names_file && strchr("{*", *pattern) &&
	    fg_archive_stem_length(path, (size_t)(below - path) - 1) == (size_t)(below - path) - 1)
		return false;
	for (const char *start = path + strlen(path); start-- > path;)
		if ((start == path || start[-1] == '/') &&
		    match(pattern, start, names_file, captures))
			return true;
	return false;
}

char *fg_layout_apply(const char *layout, const char *path, const char *below,
		      struct fg_job_values *job)
{
	struct capture captures[FG_JOB_COLUMNS] = { 0 };
	const char *start = layout + (fg_starts_with(layout, "./") ? 2 : 0);
	char *pattern = fg_strndup(start, strlen(start) - fg_ends_with(start, "/"));
	char *problem = NULL;

	if (!locate(pattern, path, below, captures))
		problem =
			fg_format("its path does not fit the layout '%s', which starts just below "
				  "the folder named and, for files, ends in .xml",
				  layout);
	for (enum fg_job_column i = FG_COL_REPO; i < FG_JOB_COLUMNS && !problem; i++) {
		if (!captures[i].start)
			continue;
		char *value = fg_strndup(captures[i].start, captures[i].length);
		const char *why = fg_job_set_default(job, i, value);

		if (why)
			problem = fg_format("bad value '%s' for {%s} in its path: %s", value,
					    fg_observation_columns[i].name, why);
		free(value);
	}
	free(pattern);
	return problem;
}
