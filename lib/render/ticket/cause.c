/* The sections of a ticket that come from fg-cause, and the evidence of an issue about a log. */
#include "base/text.h"
#include "render/record/describe.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"
#include "render/ticket/parts.h"

#include <stdlib.h>

enum { MAX_EXCERPT = 7500, MAX_SIMILAR_NAME = 120 };

static void add_ending(struct fg_buf *out, const char *ended)
{
	static const char *const words[][2] = {
		{ "recovered", "it recovered" },
		{ "quarantined", "it was quarantined" },
		{ "closed_by_human", "a person closed that" },
		{ "passed_on_rerun", "a re-run passed" },
		{ "passed_later", "it has passed since" },
	};

	for (size_t i = 0; i < FG_LENGTH(words); i++)
		if (fg_equal(ended, words[i][0]))
			fg_buf_addf(out, "; %s", words[i][1]);
}

/* Logs with the record's own signature are left out, because the issue is about those. */
static void add_similar(struct fg_buf *out, const struct fg_annotated_record *record)
{
	int shown = 0;

	for (size_t i = 0; i < record->cause.similar.count; i++) {
		const struct fg_annotated_similar *other = &record->cause.similar.items[i];

		if (!*other->test && fg_equal(record->signature, other->signature))
			continue;
		char *name =
			fg_sanitize(*other->test ? other->test : other->message, MAX_SIMILAR_NAME);

		fg_buf_adds(out, shown++ ? "" : "### Similar earlier failures\n");
		fg_sanitize_add(out, "\n- ", fg_md_code, name);
		fg_buf_adds(out, ", ");
		fg_ticket_add_place(out, &other->place);
		if (other->ticket.number)
			fg_buf_addf(out, "; see #%ld", other->ticket.number);
		else if (*other->ticket.id)
			fg_sanitize_add(out, "; see ", fg_md_text, other->ticket.id);
		add_ending(out, other->ended);
		free(name);
	}
	fg_buf_adds(out, shown ? "\n\n" : "");
}

static void add_explanation(struct fg_buf *out, const struct fg_annotated_record *record)
{
	const struct fg_annotated_cause *cause = &record->cause;

	fg_sanitize_add(out, "### Likely cause\n\n", fg_md_code, cause->name);
	fg_buf_addf(out, ", with confidence %.2f.", cause->confidence);
	fg_sanitize_add(out, " ", fg_md_text, cause->explanation);
	if (*cause->mitigation)
		fg_sanitize_add(out, "\n\n**Mitigation:** ", fg_md_text, cause->mitigation);
	fg_buf_adds(out, "\n\n");
}

void fg_ticket_add_cause(struct fg_buf *out, const struct fg_annotated_record *record, size_t limit)
{
	size_t start = out->length;

	if (fg_describe_cause_is_useful(record->cause.name))
		add_explanation(out, record);
	fg_md_keep_if_fits(out, start, limit);
	start = out->length;
	add_similar(out, record);
	fg_md_keep_if_fits(out, start, limit);
}

static void add_facts(struct fg_buf *out, const struct fg_annotated_record *record)
{
	const struct fg_triaged *triaged = &record->triaged;

	fg_buf_addf(out, "- **Failures:** %ld job%s in %ld run%s", triaged->failures,
		    fg_plural(triaged->failures), triaged->runs, fg_plural(triaged->runs));
	if (triaged->first != FG_NO_TIME)
		fg_buf_addf(out, " since %s", fg_date_text(triaged->first).text);
	if (triaged->passed_on_rerun)
		fg_buf_addf(out, ", of which %ld passed on a re-run", triaged->passed_on_rerun);
	if (triaged->streak > 1)
		fg_buf_addf(out, "\n- **Still failing:** %ld runs since the job last passed",
			    triaged->streak);
	fg_ticket_add_field(out, "Workflow", record->workflow);
	fg_buf_adds(out, record->cause.tests.count ? "\n- **Tests:** " : "");
	fg_ticket_add_names(out, record->cause.tests);
	fg_ticket_add_field(out, "Signature", record->signature);
	fg_buf_adds(out, "\n\n");
}

static void add_excerpt(struct fg_buf *out, const struct fg_annotated_record *record)
{
	struct fg_buf lines = { 0 };
	long next = 0;

	for (size_t i = 0; i < record->cause.excerpt.count; i++) {
		const struct fg_annotated_log_line *line = &record->cause.excerpt.items[i];

		if (line->line != next)
			fg_buf_addf(&lines, "[line %ld]\n", line->line);
		fg_buf_addf(&lines, "%s\n", line->text);
		next = line->line + 1;
	}
	char *text = fg_sanitize(fg_buf_text(&lines), MAX_EXCERPT);

	if (*text) {
		fg_buf_adds(out, "<details><summary>Excerpt of the latest log</summary>\n\n");
		fg_md_block(out, text);
		fg_buf_adds(out, "\n</details>\n\n");
	}
	free(text);
	fg_buf_release(&lines);
}

static void add_jobs(struct fg_buf *out, const struct fg_annotated_record *record)
{
	fg_buf_adds(out, "### Failed jobs\n");
	for (size_t i = 0; i < record->triaged.jobs.count; i++) {
		const struct fg_log_job *job = &record->triaged.jobs.items[i];
		const struct fg_record_place place = {
			.run = job->run, .cell = job->cell, .url = job->url, .time = job->time
		};

		fg_buf_adds(out, "\n- ");
		fg_ticket_add_place(out, &place);
		fg_buf_adds(out, job->passed_on_rerun ? "; a re-run passed" : "");
	}
	fg_buf_adds(out, "\n\n");
}

void fg_ticket_add_log(struct fg_buf *out, const struct fg_annotated_record *record, size_t limit)
{
	void (*const sections[])(struct fg_buf *, const struct fg_annotated_record *) = {
		add_facts, add_explanation, add_excerpt, add_jobs, add_similar
	};

	fg_sanitize_add(out, "This issue stands for every job that fails with this line:\n\n",
			fg_md_block, record->message);
	fg_buf_adds(out, "\nIt closes once the failure has long stayed away.\n\n");
	for (size_t i = 0; i < FG_LENGTH(sections); i++) {
		size_t start = out->length;

		sections[i](out, record);
		fg_md_keep_if_fits(out, start, limit);
	}
}
