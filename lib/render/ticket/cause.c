#include "render/ticket/cause.h"

#include "base/text.h"
#include "render/report/card.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"

#include <stdlib.h>

enum { EXCERPT_ROOM = 7500, SHOWN_MESSAGE = 120 };

void fg_ticket_add_place(struct fg_buf *out, const cJSON *place)
{
	const char *run = fg_json_text(place, "run");
	char *label = fg_format(*run ? "run %s" : "a run%s", run);

	fg_sanitize_link(out, label, fg_json_text(place, "url"));
	if (*fg_json_text(place, "cell"))
		fg_sanitize_add(out, " in ", fg_md_code, fg_json_text(place, "cell"));
	if (fg_json_time(place, "time") != FG_NO_TIME)
		fg_buf_addf(out, " on %s", fg_date_text(fg_json_time(place, "time")).text);
	free(label);
}

static const char *ending_words(const cJSON *item)
{
	static const char *const words[][2] = {
		{ "recovered", "it recovered" },
		{ "quarantined", "it was quarantined" },
		{ "closed_by_human", "a person closed that" },
		{ "passed_on_rerun", "a re-run passed" },
		{ "passed_later", "it has passed since" },
	};

	for (size_t i = 0; i < FG_LENGTH(words); i++)
		if (fg_json_is(item, "ended", words[i][0]))
			return words[i][1];
	return NULL;
}

/* A log's own signature is left out: those failures are the issue's. */
static void add_similar(struct fg_buf *out, const cJSON *record)
{
	const char *heading = "### Similar earlier failures\n";
	const cJSON *item;
	int shown = 0;

	cJSON_ArrayForEach (item, fg_json_get(record, "cause.similar")) {
		const char *test = fg_json_text(item, "test");

		if (!*test && fg_json_is(record, "signature", fg_json_text(item, "signature")))
			continue;
		char *name =
			fg_sanitize(*test ? test : fg_json_text(item, "message"), SHOWN_MESSAGE);

		fg_buf_adds(out, shown++ ? "" : heading);
		fg_sanitize_add(out, "\n- ", fg_md_code, name);
		fg_buf_adds(out, ", ");
		fg_ticket_add_place(out, item);
		if (fg_json_count(item, "ticket.number"))
			fg_buf_addf(out, "; see #%ld", fg_json_count(item, "ticket.number"));
		if (ending_words(item))
			fg_buf_addf(out, "; %s", ending_words(item));
		free(name);
	}
	fg_buf_adds(out, shown ? "\n\n" : "");
}

static void add_explanation(struct fg_buf *out, const cJSON *record)
{
	fg_sanitize_add(out, "### Likely cause\n\n", fg_md_code,
			fg_json_text(record, "cause.name"));
	fg_buf_addf(out, ", with confidence %.2f.", fg_json_real(record, "cause.confidence"));
	fg_sanitize_add(out, " ", fg_md_text, fg_json_text(record, "cause.explanation"));
	if (*fg_json_text(record, "cause.mitigation"))
		fg_sanitize_add(out, "\n\n**Mitigation:** ", fg_md_text,
				fg_json_text(record, "cause.mitigation"));
	fg_buf_adds(out, "\n\n");
}

void fg_ticket_add_cause(struct fg_buf *out, const cJSON *record, size_t room)
{
	size_t start = out->length;

	if (fg_cause_is_worth_telling(record))
		add_explanation(out, record);
	fg_md_keep_if_fits(out, start, room);
	start = out->length;
	add_similar(out, record);
	fg_md_keep_if_fits(out, start, room);
}

static void add_facts(struct fg_buf *out, const cJSON *record)
{
	long failures = fg_json_count(record, "triaged.failures");
	long runs = fg_json_count(record, "triaged.runs");
	const cJSON *tests = fg_json_get(record, "cause.tests"), *test;
	int shown = 0;

	fg_buf_addf(out, "- **Failures:** %ld job%s in %ld run%s", failures, fg_plural(failures),
		    runs, fg_plural(runs));
	if (fg_json_time(record, "triaged.first") != FG_NO_TIME)
		fg_buf_addf(out, " since %s",
			    fg_date_text(fg_json_time(record, "triaged.first")).text);
	if (fg_json_count(record, "triaged.passed_on_rerun"))
		fg_buf_addf(out, ", of which %ld passed on a re-run",
			    fg_json_count(record, "triaged.passed_on_rerun"));
	if (fg_json_count(record, "triaged.streak") > 1)
		fg_buf_addf(out, "\n- **Still failing:** %ld runs since the job last passed",
			    fg_json_count(record, "triaged.streak"));
	if (*fg_json_text(record, "workflow"))
		fg_sanitize_add(out, "\n- **Workflow:** ", fg_md_code,
				fg_json_text(record, "workflow"));
	cJSON_ArrayForEach (test, tests)
		if (shown++ < FG_MAX_LISTED)
			fg_sanitize_add(out, shown > 1 ? ", " : "\n- **Tests:** ", fg_md_code,
					fg_json_string(test));
	if (shown > FG_MAX_LISTED)
		fg_buf_addf(out, " and %d more", shown - FG_MAX_LISTED);
	fg_sanitize_add(out, "\n- **Signature:** ", fg_md_code, fg_json_text(record, "signature"));
	fg_buf_adds(out, "\n\n");
}

static void add_excerpt(struct fg_buf *out, const cJSON *record)
{
	struct fg_buf lines = { 0 };
	const cJSON *line;
	long next = 0;

	cJSON_ArrayForEach (line, fg_json_get(record, "cause.excerpt")) {
		long number = fg_json_count(line, "line");

		if (number != next)
			fg_buf_addf(&lines, "[line %ld]\n", number);
		fg_buf_addf(&lines, "%s\n", fg_json_text(line, "text"));
		next = number + 1;
	}
	char *text = fg_sanitize(fg_buf_text(&lines), EXCERPT_ROOM);

	if (*text) {
		fg_buf_adds(out, "<details><summary>Excerpt of the latest log</summary>\n\n");
		fg_md_block(out, text);
		fg_buf_adds(out, "\n</details>\n\n");
	}
	free(text);
	fg_buf_release(&lines);
}

static void add_jobs(struct fg_buf *out, const cJSON *record)
{
	const cJSON *job;

	fg_buf_adds(out, "### Failed jobs\n");
	cJSON_ArrayForEach (job, fg_json_get(record, "triaged.jobs")) {
		fg_buf_adds(out, "\n- ");
		fg_ticket_add_place(out, job);
		fg_buf_adds(out, fg_json_flag(job, "passed_on_rerun") ? "; a re-run passed" : "");
	}
	fg_buf_adds(out, "\n\n");
}

void fg_ticket_add_log(struct fg_buf *out, const cJSON *record, size_t room)
{
	void (*const parts[])(struct fg_buf *, const cJSON *) = { add_facts, add_explanation,
								  add_excerpt, add_jobs,
								  add_similar };

	fg_sanitize_add(out, "This issue stands for every job that fails with this line:\n\n",
			fg_md_block, fg_json_text(record, "message"));
	fg_buf_adds(out, "\nIt closes once the failure has long stayed away.\n\n");
	for (size_t i = 0; i < FG_LENGTH(parts); i++) {
		size_t start = out->length;

		parts[i](out, record);
		fg_md_keep_if_fits(out, start, room);
	}
}
