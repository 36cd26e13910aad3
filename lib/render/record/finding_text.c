#include "render/record/finding_text.h"

#include "render/text/sanitize.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_COMMAND = 1400, MAX_LISTED = 6, SHORT_COMMIT = 10 };

/* Empties `text`. */
static char *take_sanitized(struct fg_buf *text)
{
	char *safe = fg_sanitize(fg_buf_text(text), FG_MAX_PHRASE);

	fg_buf_release(text);
	return safe;
}

static char *listed(fg_text_list list)
{
	struct fg_buf text = { 0 };

	for (size_t i = 0; i < FG_MIN(list.count, MAX_LISTED); i++)
		fg_buf_addf(&text, "%s%s", i ? " and " : "", list.items[i]);
	if (list.count > MAX_LISTED)
		fg_buf_addf(&text, " and %zu more", list.count - MAX_LISTED);
	return take_sanitized(&text);
}

static char *cause_of(const struct fg_finding *finding)
{
	struct fg_buf text = { 0 };

	fg_buf_adds(&text, *finding->axis ? finding->axis : "not known");
	if (*finding->detail)
		fg_buf_addf(&text, ". %s", finding->detail);
	return take_sanitized(&text);
}

/* A scan that could not narrow a condition down leaves it in the command. */
static char *condition_of(const struct fg_finding *finding)
{
	if (finding->under.count)
		return listed(finding->under);
	return fg_strdup(*finding->runner ? "none: it fails alone, as it is"
					  : "its command, as it is");
}

static char *counts_of(const struct fg_finding *finding)
{
	struct fg_buf text = { 0 };

	if (finding->runs)
		fg_buf_addf(&text, "failed %ld of %ld run%s", finding->failures, finding->runs,
			    fg_plural(finding->runs));
	if (finding->runs && finding->under.count && finding->control_runs)
		fg_buf_addf(&text, " under it, and %ld of %ld without", finding->control_failures,
			    finding->control_runs);
	return take_sanitized(&text);
}

static char *origin_of(const struct fg_finding *finding)
{
	struct fg_buf text = { 0 };
	const char *commit = finding->commit;

	if (*finding->by)
		fg_buf_addf(&text, "by %s ", finding->by);
	fg_buf_addf(&text, "on %s", fg_date_text(finding->time).text);
	if (*commit)
		fg_buf_addf(&text, ", at %.*s%s",
			    (int)fg_utf8_clip(commit, strlen(commit), SHORT_COMMIT), commit,
			    finding->dirty ? " with uncommitted changes" : "");
	return take_sanitized(&text);
}

char *fg_finding_text_command(const struct fg_finding *finding, const char *program,
			      const char *flags)
{
	struct fg_buf command = { 0 }, shown = { 0 };

	fg_finding_add_command(&command, finding, program, flags);
	char *safe = fg_sanitize(command.data, MAX_COMMAND);

	fg_buf_add_printable(&shown, safe);
	if (!fg_equal(fg_buf_text(&shown), command.data) || strstr(command.data, "[redacted"))
		*safe = '\0';
	fg_buf_release(&shown);
	fg_buf_release(&command);
	return safe;
}

struct fg_finding_text fg_finding_text_make(const struct fg_finding *finding)
{
	if (!finding)
		return (struct fg_finding_text){ fg_strdup(""), fg_strdup(""), fg_strdup(""),
						 fg_strdup(""), fg_strdup(""), fg_strdup("") };
	return (struct fg_finding_text){
		.cause = cause_of(finding),
		.condition = condition_of(finding),
		.counts = counts_of(finding),
		.polluters = listed(finding->polluters),
		.found = origin_of(finding),
		.reproduce = fg_finding_text_command(finding, fg_finding_reproducer(finding), ""),
	};
}

struct fg_finding_fact fg_finding_text_fact(const struct fg_finding_text *text, size_t index)
{
	const struct fg_finding_fact facts[FG_FINDING_FACTS] = {
		{ "Finding", text->cause }, { "Under", text->condition },
		{ "Counts", text->counts }, { "Polluter", text->polluters },
		{ "Found", text->found },
	};

	return facts[index];
}

void fg_finding_text_release(struct fg_finding_text *text)
{
	free(text->cause);
	free(text->condition);
	free(text->counts);
	free(text->polluters);
	free(text->found);
	free(text->reproduce);
}
