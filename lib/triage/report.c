#include "triage/report.h"

#include "base/map.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ENTRIES = 20, MAX_QUOTED_CHARACTERS = 200 };

/* The logs that have one signature. */
struct entry {
	const cJSON *lead; /* the record that the gate decided on, or else the newest */
	long jobs;
	fg_time last_failure;
};

typedef FG_ARRAY(struct entry) entry_list;

/* Adds our own words, and then the start of a value that is untrusted text. */
static void quote(struct fg_buf *out, const char *words, const char *value)
{
	size_t length = strlen(value), end = 0;

	for (int i = 0; i < MAX_QUOTED_CHARACTERS && end < length; i++)
		end += FG_MAX(fg_utf8_char(value + end, length - end), 1);
	char *start = fg_strndup(value, end);

	fg_buf_adds(out, words);
	fg_buf_add_printable(out, start);
	free(start);
}

/* A line of an entry, unless the value is empty. */
static void quote_line(struct fg_buf *out, const char *words, const char *value)
{
	if (!*value)
		return;
	quote(out, words, value);
	fg_buf_addc(out, '\n');
}

static void add_count(struct fg_buf *out, const char *words, long count, const char *noun)
{
	fg_buf_addf(out, "%s%ld %s%s", words, count, noun, fg_plural(count));
}

static bool changes_issue(const cJSON *log)
{
	return fg_json_is(log, "action", "issue") || fg_json_is(log, "action", "close");
}

static bool is_triaged(const cJSON *log)
{
	return fg_json_get(log, "triaged") != NULL;
}

static const char *describe_action(const cJSON *log)
{
	static const struct phrase {
		const char *key, *text;
	} by_reason[] = { { "log-again", "Would update its issue" },
			  { "log-relapse", "Would reopen its issue" },
			  { "log-flake", "Would open an issue" },
			  { NULL, "Would close its issue" } },
	  by_outcome[] = { { "tracked", "Opened an issue" },
			   { "refreshed", "Updated its issue" },
			   { "reopened", "Reopened its issue" },
			   { "closed", "Closed its issue" },
			   { "pending", "Not done yet" },
			   { "failed", "Refused by GitHub" },
			   { NULL, "Nothing to do" } };
	const char *outcome = fg_json_text(log, "outcome");
	bool only_planned = fg_equal(outcome, "dry_run") || (!*outcome && changes_issue(log));
	const struct phrase *phrase = only_planned ? by_reason : by_outcome;
	const char *key = only_planned ? fg_json_text(log, "reason") : outcome;

	if (!only_planned && fg_json_is(log, "action", "review"))
		return "Not filed";
	while (phrase->key && !fg_equal(phrase->key, key))
		phrase++;
	return phrase->text;
}

static void add_to_entry(struct entry *entry, const cJSON *log)
{
	fg_time time = fg_json_time(log, "time");

	if (!is_triaged(entry->lead) &&
	    (is_triaged(log) || time >= fg_json_time(entry->lead, "time")))
		entry->lead = log;
	if (!fg_json_get(log, "cause"))
		return;
	entry->jobs++;
	entry->last_failure = FG_MAX(entry->last_failure, time);
}

/* Changes to issues come first, then reviews, then whatever else the gate decided on. */
static int rank(const cJSON *log)
{
	int by_action = changes_issue(log) ? 0 : fg_json_is(log, "action", "review") ? 1 : 2;

	return 2 * by_action + !is_triaged(log);
}

static int by_rank(const void *a, const void *b)
{
	const struct entry *left = a, *right = b;

	if (rank(left->lead) != rank(right->lead))
		return rank(left->lead) - rank(right->lead);
	if (left->jobs != right->jobs)
		return FG_COMPARE(right->jobs, left->jobs);
	return strcmp(fg_json_text(left->lead, "signature"),
		      fg_json_text(right->lead, "signature"));
}

static void find_entries(entry_list *entries, const fg_record_list *records)
{
	struct fg_map signatures = { 0 };

	for (size_t i = 0; i < records->count; i++) {
		const cJSON *log = records->items[i];

		/* A record with no cause stands for an open issue whose failure has not recurred.
		 */
		if (!fg_json_is(log, "kind", "log") ||
		    (!fg_json_get(log, "cause") && fg_json_is(log, "action", "none")))
			continue;
		uint32_t number = fg_map_adds(&signatures, fg_json_text(log, "signature"));

		if (number == entries->count)
			FG_PUSH(*entries,
				(struct entry){ .lead = log, .last_failure = FG_NO_TIME });
		add_to_entry(&entries->items[number], log);
	}
	FG_SORT(*entries, by_rank);
	fg_map_release(&signatures);
}

static void add_model_notes(struct fg_buf *out, const cJSON *notes)
{
	fg_time held_until = fg_json_time(notes, "held_until");

	if (fg_json_get(notes, "cause.name")) {
		quote(out, "    The model (", fg_json_text(notes, "provider"));
		quote(out, ") says ", fg_json_text(notes, "cause.name"));
		quote(out, ": ", fg_json_text(notes, "cause.explanation"));
		fg_buf_addc(out, '\n');
	}
	if (fg_json_flag(notes, "hold") && held_until != FG_NO_TIME)
		fg_buf_addf(out, "    It holds the issue until %s.\n",
			    fg_date_text(held_until).text);
}

static void add_entry(struct fg_buf *out, const struct entry *entry, size_t number)
{
	const cJSON *log = entry->lead;

	fg_buf_addf(out, "\n%zu. ", number);
	if (fg_json_get(log, "cause")) {
		quote(out, "", fg_json_text(log, "cause.name"));
		add_count(out, ", ", entry->jobs, "job");
		fg_buf_addf(out, ", last on %s", fg_date_text(entry->last_failure).text);
		quote(out, " in ", fg_json_text(log, "cell"));
		quote(out, "\n    > ", fg_json_text(log, "message"));
	} else {
		quote(out, "signature ", fg_json_text(log, "signature"));
	}
	fg_buf_addc(out, '\n');
	if (fg_json_count(log, "triaged.failures") > 0)
		quote_line(out, "    To do: ", fg_json_text(log, "cause.mitigation"));
	add_model_notes(out, fg_json_get(log, "model"));
	fg_buf_addf(out, "    %s. ", describe_action(log));
	fg_buf_add_printable(out, fg_json_text(log, "reason_text"));
	fg_buf_addc(out, '\n');
	quote_line(out, "    ",
		   fg_json_text(log, fg_json_get(log, "ticket_url") ? "ticket_url" : "url"));
}

static void add_heading(struct fg_buf *out, const cJSON *summary)
{
	fg_time as_of = fg_json_time(summary, "as_of");

	add_count(out, "", fg_json_count(summary, "triage.failed_jobs"), "failed job");
	add_count(out, " in ", fg_json_count(summary, "triage.runs"), "run");
	if (as_of != FG_NO_TIME)
		fg_buf_addf(out, " up to %s", fg_date_text(as_of).text);
	add_count(out, "; read ", fg_json_count(summary, "triage.logs"), "log");
	fg_buf_adds(out, ".\n");
}

static void add_model_usage(struct fg_buf *out, const cJSON *model)
{
	const cJSON *dropped = fg_json_get(model, "dropped"), *reason;

	add_count(out, "\nModel: ", fg_json_count(model, "calls"), "call");
	fg_buf_addf(out, ", %ld cached, %ld tokens in and %ld out",
		    fg_json_count(model, "cache_hits"), fg_json_count(model, "input_tokens"),
		    fg_json_count(model, "output_tokens"));
	quote(out, " (", fg_json_text(model, "provider"));
	fg_buf_adds(out, ").\n");
	if (fg_json_count(model, "held") > 0) {
		add_count(out, "It holds ", fg_json_count(model, "held"), "issue");
		fg_buf_adds(out, " for review.\n");
	}
	if (!cJSON_IsObject(dropped))
		return;
	cJSON_ArrayForEach (reason, dropped) {
		fg_buf_addf(out, "%s%d",
			    reason == dropped->child ? "Went on without the model's answers: "
						     : ", ",
			    reason->valueint);
		quote(out, " ", reason->string);
		fg_buf_adds(out, reason->next ? "" : ".\n");
	}
}

bool fg_triage_report(struct fg_buf *out, const fg_record_list *records, const char *preview)
{
	const cJSON *summary = NULL;
	entry_list entries = { 0 };
	bool dry_run = false;

	for (size_t i = 0; i < records->count; i++) {
		if (fg_json_get(records->items[i], "triage"))
			summary = records->items[i];
		dry_run |= fg_json_is(records->items[i], "outcome", "dry_run");
	}
	if (!summary)
		return false;
	add_heading(out, summary);
	find_entries(&entries, records);
	for (size_t i = 0; i < FG_MIN(entries.count, MAX_ENTRIES); i++)
		add_entry(out, &entries.items[i], i + 1);
	if (entries.count > MAX_ENTRIES)
		fg_buf_addf(out, "\nAnd %zu more; --format json prints all.\n",
			    entries.count - MAX_ENTRIES);
	if (fg_json_get(summary, "model"))
		add_model_usage(out, fg_json_get(summary, "model"));
	if (dry_run && preview)
		fg_buf_addf(out, "\nNothing was written; %s shows what --apply would.\n", preview);
	free(entries.items);
	return true;
}
