#include "explain/parts.h"

#include "base/number.h"
#include "render/report/card.h"
#include "render/report/headline.h"
#include "render/text/sanitize.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FEW = 5, MANY = 40, MOST_TRACEBACKS = 5, LONGEST_LINE = 1500, SHORT_COMMIT = 10 };

static void add_line(struct fg_part *part, const char *lead, const char *text)
{
	char *tamed = fg_sanitize(text, LONGEST_LINE);
	struct fg_buf line = { 0 };

	fg_buf_adds(&line, lead);
	fg_buf_add_printable(&line, tamed);
	FG_PUSH(part->lines, fg_buf_take(&line));
	free(tamed);
}

void fg_part_say(struct fg_part *part, const char *format, ...)
{
	struct fg_buf text = { 0 };
	va_list args;

	va_start(args, format);
	fg_buf_vaddf(&text, format, args);
	va_end(args);
	if (text.length)
		add_line(part, "", text.data);
	fg_buf_release(&text);
}

void fg_part_say_key(struct fg_part *part, const char *lead, const cJSON *object, const char *path)
{
	if (*fg_json_text(object, path))
		fg_part_say(part, "%s%s", lead, fg_json_text(object, path));
}

/* Whether item `index` of `count` is listed. For the first that is not, it says how many remain. */
static bool lists(struct fg_part *part, size_t index, size_t count)
{
	size_t most = part->full ? MANY : FEW;

	if (count <= most + 1 || index < most)
		return true;
	if (index == most)
		fg_part_say(part, "And %zu more.", count - most);
	return false;
}

static void say_each(struct fg_part *part, const char *path,
		     void (*say)(struct fg_part *, const cJSON *))
{
	const cJSON *items = fg_json_get(part->record, path), *item;
	size_t index = 0, count = (size_t)cJSON_GetArraySize(items);

	cJSON_ArrayForEach (item, items)
		if (lists(part, index++, count))
			say(part, item);
}

struct phrase {
	char text[96];
};

/* "4 of 36 (11%)" */
static struct phrase tally(const cJSON *counts)
{
	long failures = fg_json_count(counts, "failures");
	long executions = fg_json_count(counts, "executions");
	struct phrase out;

	snprintf(out.text, sizeof(out.text), "%ld of %ld (%s)", failures, executions,
		 fg_percent(executions > 0 ? (double)failures / (double)executions : 0).text);
	return out;
}

static struct phrase commit_at(const cJSON *object, const char *path)
{
	const char *commit = fg_json_text(object, path);
	bool hash = !commit[strspn(commit, "0123456789abcdef")];
	struct phrase out;

	snprintf(out.text, sizeof(out.text), "%.*s",
		 (int)fg_utf8_clip(commit, strlen(commit), hash ? SHORT_COMMIT : 64), commit);
	return out;
}

static void add_known(struct fg_buf *out, const char *lead, const char *text)
{
	if (*text)
		fg_buf_addf(out, "%s%s", lead, text);
}

static void add_date(struct fg_buf *out, const char *lead, const cJSON *object, const char *path)
{
	add_known(out, lead, fg_date_text(fg_json_time(object, path)).text);
}

static void say_built(struct fg_part *part, struct fg_buf *line)
{
	fg_part_say(part, "%s", fg_buf_text(line));
	fg_buf_release(line);
}

static void say_place(struct fg_part *part, const char *lead, const char *path)
{
	const cJSON *place = fg_json_get(part->record, path);
	struct fg_buf line = { 0 };

	if (!place)
		return;
	fg_buf_addf(&line, "%s: run %s", lead, fg_json_text(place, "run"));
	add_date(&line, " on ", place, "time");
	add_known(&line, ", commit ", commit_at(place, "commit").text);
	add_known(&line, ", in ", fg_json_text(place, "cell"));
	add_known(&line, ", ", fg_json_text(place, "url"));
	say_built(part, &line);
}

static void say_strip(struct fg_part *part)
{
	struct fg_strip_text strip = fg_strip_text(fg_json_text(part->record, "strip"), SIZE_MAX);
	struct fg_buf legend = { 0 };

	for (const struct fg_mark *mark = fg_marks; mark->mark; mark++)
		if (strchr(strip.text, mark->mark))
			fg_buf_addf(&legend, "%s%c %s", legend.length ? ", " : "", mark->mark,
				    mark->meaning);
	if (legend.length)
		fg_part_say(part, "Runs, newest last: %s (%s)", strip.text, legend.data);
	fg_buf_release(&legend);
}

static void write_evidence(struct fg_part *part)
{
	const cJSON *record = part->record, *interval = fg_json_get(record, "interval");
	long red = fg_json_count(record, "red_runs.total");

	if (cJSON_GetArraySize(interval) == 2)
		fg_part_say(part,
			    "It failed %s, in %ld of %ld runs. The 95%% interval of that rate is "
			    "%s to %s.",
			    tally(record).text, fg_json_count(record, "failing_runs"),
			    fg_json_count(record, "runs"),
			    fg_percent(interval->child->valuedouble).text,
			    fg_percent(interval->child->next->valuedouble).text);
	say_strip(part);
	if (red)
		fg_part_say(part, "It turned %ld run%s red, %ld as the only failure.", red,
			    fg_plural(red), fg_json_count(record, "red_runs.alone"));
	say_place(part, "First failure", "first_failure");
	say_place(part, "Last failure", "last_failure");
	if (fg_record_is_screened(record))
		say_place(part, "Screened", "screen");
}

static int most_failures_first(const void *left, const void *right)
{
	const cJSON *a = *(const cJSON *const *)left, *b = *(const cJSON *const *)right;
	int order = FG_COMPARE(fg_json_count(b, "failures"), fg_json_count(a, "failures"));

	return order ? order : fg_natural_compare(fg_json_text(a, "cell"), fg_json_text(b, "cell"));
}

static void say_cell(struct fg_part *part, const cJSON *cell)
{
	struct fg_buf line = { 0 };

	fg_buf_addf(&line, "%s failed %s", fg_json_text(cell, "cell"), tally(cell).text);
	if (fg_json_flag(cell, "retired"))
		fg_buf_adds(&line, "; it no longer runs there");
	else if (fg_json_count(cell, "streak") > 1)
		fg_buf_addf(&line, ", and its last %ld runs", fg_json_count(cell, "streak"));
	else
		add_date(&line, ", last on ", cell, "last_failure");
	say_built(part, &line);
}

static void say_concentration(struct fg_part *part)
{
	const cJSON *found = fg_json_get(part->record, "concentration"), *glob;
	struct fg_buf where = { 0 };

	if (!found)
		return;
	cJSON_ArrayForEach (glob, fg_json_get(found, "cell_globs"))
		add_known(&where, where.length ? ", " : "", fg_json_string(glob));
	fg_part_say(part, "In %s it failed %s, and elsewhere %s: %s.",
		    where.length ? where.data : "the cells where it fails most",
		    tally(fg_json_get(found, "inside")).text,
		    tally(fg_json_get(found, "outside")).text,
		    fg_json_flag(found, "confined") ? "it is confined there beyond chance"
						    : "too little to call it confined there");
	fg_buf_release(&where);
}

static void write_cells(struct fg_part *part)
{
	FG_ARRAY(const cJSON *) cells = { 0 };
	const cJSON *cell;

	cJSON_ArrayForEach (cell, fg_json_get(part->record, "by_cell"))
		if (*fg_json_text(cell, "cell"))
			FG_PUSH(cells, cell);
	FG_SORT(cells, most_failures_first);
	say_concentration(part);
	for (size_t i = 0; i < cells.count; i++)
		if (lists(part, i, cells.count))
			say_cell(part, cells.items[i]);
	free((void *)cells.items);
}

static void write_commits(struct fg_part *part)
{
	const cJSON *commits = fg_json_get(part->record, "by_commit");
	size_t count = (size_t)cJSON_GetArraySize(commits);

	if (fg_json_get(part->record, "onset")) {
		say_place(part, "Last good", "change.last_good");
		say_place(part, "First bad", "change.first_bad");
	}
	for (size_t i = 0; i < count && lists(part, i, count); i++) {
		const cJSON *newer = cJSON_GetArrayItem(commits, (int)(count - 1 - i));

		fg_part_say(part, "%s failed %s", commit_at(newer, "commit").text,
			    tally(newer).text);
	}
}

static void quote(struct fg_part *part, const char *detail)
{
	char *text = fg_sanitize(detail, FG_MAX_TRACEBACK), *rest = NULL;

	for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
		add_line(part, (char[]){ FG_QUOTED, '\0' }, line);
	free(text);
}

static void say_way(struct fg_part *part, const cJSON *way, bool with_traceback)
{
	long failures = fg_json_count(way, "failures");
	char *message = fg_sanitize(fg_json_text(way, "message"), FG_MAX_PHRASE);
	struct fg_buf line = { 0 };

	if (failures)
		fg_buf_addf(&line, "%ld failure%s", failures, fg_plural(failures));
	else
		fg_buf_adds(&line, "A failure");
	add_date(&line, ", last on ", way, "last");
	fg_buf_addf(&line, ": %s", *message ? message : "(no message)");
	say_built(part, &line);
	if (with_traceback)
		quote(part, fg_json_text(way, "detail"));
	free(message);
}

static void write_messages(struct fg_part *part)
{
	const cJSON *ways = fg_json_get(part->record, "signatures"), *way;
	size_t index = 0, count = (size_t)cJSON_GetArraySize(ways);

	cJSON_ArrayForEach (way, ways)
		if (lists(part, index++, count))
			say_way(part, way, part->full && index <= MOST_TRACEBACKS);
	if (fg_json_get(part->record, "screen.message"))
		say_way(part, fg_json_get(part->record, "screen"), part->full);
}

static void write_cause(struct fg_part *part)
{
	const cJSON *cause = fg_json_get(part->record, "cause");

	if (!cause || fg_json_is(cause, "name", "unknown"))
		return;
	fg_part_say(part, "%s, with confidence %g. %s", fg_json_text(cause, "name"),
		    fg_json_real(cause, "confidence"), fg_json_text(cause, "explanation"));
	fg_part_say_key(part, "", cause, "mitigation");
}

static void say_similar(struct fg_part *part, const cJSON *other)
{
	const char *test = fg_json_text(other, "test");
	struct fg_buf line = { 0 };

	fg_buf_addf(&line, "%s, %s alike", *test ? test : "A job's log",
		    fg_percent(fg_json_real(other, "score")).text);
	add_date(&line, ", on ", other, "time");
	if (fg_json_count(other, "ticket.number"))
		fg_buf_addf(&line, ", ticket %ld", fg_json_count(other, "ticket.number"));
	add_known(&line, ", ended as ", fg_json_text(other, "ended"));
	add_known(&line, ": ", fg_json_text(other, "message"));
	say_built(part, &line);
}

static void write_similar(struct fg_part *part)
{
	const fg_strings *group = &part->subject->group;

	for (size_t i = 0; i < group->count && lists(part, i, group->count); i++)
		fg_part_say(part, "It fails together with %s", group->items[i]);
	say_each(part, "cause.similar", say_similar);
}

static void say_suspect_commit(struct fg_part *part, const cJSON *commit)
{
	struct fg_buf line = { 0 };

	fg_buf_addf(&line, "Commit %s", commit_at(commit, "commit").text);
	if (fg_json_count(commit, "pull_request.number"))
		fg_buf_addf(&line, ", pull request %ld",
			    fg_json_count(commit, "pull_request.number"));
	add_known(&line, ": ", fg_json_text(commit, "subject"));
	say_built(part, &line);
}

static void say_suspect_file(struct fg_part *part, const cJSON *file)
{
	fg_part_say(part, "File %s. %s", fg_json_text(file, "path"), fg_json_text(file, "why"));
}

static void write_blame(struct fg_part *part)
{
	const cJSON *record = part->record;

	say_each(part, "blame.commits", say_suspect_commit);
	say_each(part, "blame.files", say_suspect_file);
	fg_part_say_key(part, "", record, "blame.note");
	fg_part_say_key(part, "The changes could not be read: ", record, "blame.error");
	if (!fg_json_get(record, "blame") && fg_json_is(record, "verdict", "regression") &&
	    fg_json_get(record, "onset.last_good"))
		fg_part_say(part,
			    "The sweep did not read the changes in %s..%s; fg-blame ranks them.",
			    commit_at(record, "onset.last_good").text,
			    commit_at(record, fg_json_get(record, "onset.latest") ? "onset.latest"
										  : "onset.commit")
				    .text);
}

static void write_history(struct fg_part *part)
{
	const struct fg_ledger *ledger = &part->subject->ledger;

	for (size_t i = 0; i < ledger->entries.count && lists(part, i, ledger->entries.count);
	     i++) {
		const struct fg_ledger_entry *entry =
			&ledger->entries.items[ledger->entries.count - 1 - i];
		struct fg_buf line = { 0 };

		fg_buf_addf(&line, "%s: %s", fg_action_names[entry->action], entry->outcome_name);
		add_known(&line, " on ", fg_date_text(entry->time).text);
		add_known(&line, ", ", entry->ticket.url);
		say_built(part, &line);
	}
}

const struct fg_part_kind fg_part_kinds[] = {
	{ "evidence", "Evidence", write_evidence, false },
	{ "cells", "By cell", write_cells, true },
	{ "commits", "Commits on which it failed", write_commits, true },
	{ "messages", "How it fails", write_messages, true },
	{ "cause", "Likely cause", write_cause, true },
	{ "similar", "Similar failures", write_similar, true },
	{ "blame", "Suspects", write_blame, true },
	{ "history", "Done so far, newest first", write_history, true },
	{ "verdict", "Verdict", fg_part_verdict, false },
	{ "decision", "The gate's decision", fg_part_decision, false },
	{ "outlook", "What would change them", fg_part_outlook, false },
	{ 0 }
};

fg_strings fg_part_lines(const struct fg_part_kind *kind, const struct fg_subject *subject,
			 bool full)
{
	struct fg_part part = { .subject = subject, .record = subject->record, .full = full };

	kind->write(&part);
	return part.lines;
}
