#include "triage/report.h"

#include "base/map.h"
#include "base/text.h"
#include "records/annotated.h"
#include "tickets/outcome.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ENTRIES = 20, MAX_QUOTED_CHARACTERS = 200 };

struct log {
	struct fg_log_record facts;
	struct fg_annotated_record notes;
	struct fg_decision decision;
};

/* The logs that have one signature. */
struct entry {
	const struct log *lead; /* the one that the gate decided on, or else the newest */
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

static bool changes_issue(const struct log *log)
{
	return log->decision.action == FG_ACTION_ISSUE || log->decision.action == FG_ACTION_CLOSE;
}

static const char *describe_plan(enum fg_reason reason)
{
	switch (reason) {
	case FG_REASON_LOG_FLAKE:
		return "Would open an issue";
	case FG_REASON_LOG_AGAIN:
		return "Would update its issue";
	case FG_REASON_LOG_RELAPSE:
		return "Would reopen its issue";
	default:
		return "Would close its issue";
	}
}

static const char *describe_action(const struct log *log)
{
	static const char *const done[FG_OUTCOME_UNKNOWN + 1] = {
		[FG_OUTCOME_TRACKED] = "Opened an issue",
		[FG_OUTCOME_REFRESHED] = "Updated its issue",
		[FG_OUTCOME_REOPENED] = "Reopened its issue",
		[FG_OUTCOME_CLOSED] = "Closed its issue",
		[FG_OUTCOME_PENDING] = "Not done yet",
		[FG_OUTCOME_FAILED] = "Refused by the tracker",
	};
	enum fg_outcome outcome = fg_outcome_named(log->notes.outcome);

	if (outcome == FG_OUTCOME_DRY_RUN || (!*log->notes.outcome && changes_issue(log)))
		return describe_plan(log->decision.reason);
	if (log->decision.action == FG_ACTION_REVIEW)
		return "Not filed";
	return done[outcome] ? done[outcome] : "Nothing to do";
}

static void add_to_entry(struct entry *entry, const struct log *log)
{
	const struct fg_log_record *lead = &entry->lead->facts;

	if (!lead->has_triaged && (log->facts.has_triaged || log->facts.job.time >= lead->job.time))
		entry->lead = log;
	if (!log->facts.has_cause)
		return;
	entry->jobs++;
	entry->last_failure = FG_MAX(entry->last_failure, log->facts.job.time);
}

/* Changes to issues come first, then reviews, then whatever else the gate decided on. */
static int rank(const struct log *log)
{
	int by_action = changes_issue(log) ? 0 : log->decision.action == FG_ACTION_REVIEW ? 1 : 2;

	return 2 * by_action + !log->facts.has_triaged;
}

static int by_rank(const void *a, const void *b)
{
	const struct entry *left = a, *right = b;

	if (rank(left->lead) != rank(right->lead))
		return rank(left->lead) - rank(right->lead);
	if (left->jobs != right->jobs)
		return FG_COMPARE(right->jobs, left->jobs);
	return strcmp(left->lead->facts.signature, right->lead->facts.signature);
}

/* The report only displays records, so a key that is wrong reads as empty. */
static const struct log *read_log(const cJSON *record, struct fg_arena *arena)
{
	struct log *log = fg_arena_alloc(arena, 1, sizeof(*log));

	fg_schema_read(&fg_log_record_schema, record, &log->facts, arena);
	fg_annotated_record_read(&log->notes, record, arena);
	log->decision = log->notes.test.decision;
	return log;
}

/* Returns whether the records are those of a dry run. */
static bool find_entries(entry_list *entries, const fg_record_list *records, struct fg_arena *arena)
{
	struct fg_map signatures = { 0 };
	bool dry_run = false;

	for (size_t i = 0; i < records->count; i++) {
		const struct log *log = read_log(records->items[i], arena);

		dry_run |= fg_outcome_named(log->notes.outcome) == FG_OUTCOME_DRY_RUN;
		/* A record with no cause stands for an open issue with no new failure. */
		if (!fg_equal(log->notes.kind, "log") ||
		    (!log->facts.has_cause && log->decision.action == FG_ACTION_NONE))
			continue;
		uint32_t number = fg_map_adds(&signatures, log->facts.signature);

		if (number >= entries->count)
			FG_PUSH(*entries,
				(struct entry){ .lead = log, .last_failure = FG_NO_TIME });
		add_to_entry(&entries->items[number], log);
	}
	FG_SORT(*entries, by_rank);
	fg_map_release(&signatures);
	return dry_run;
}

static void add_model_notes(struct fg_buf *out, const struct fg_annotated_model *model)
{
	if (*model->cause.choice) {
		quote(out, "    The model (", model->provider);
		quote(out, ") says ", model->cause.choice);
		quote(out, ": ", model->cause.explanation);
		fg_buf_addc(out, '\n');
	}
	if (model->hold && model->held_until != FG_NO_TIME)
		fg_buf_addf(out, "    It holds the issue until %s.\n",
			    fg_date_text(model->held_until).text);
}

static void add_entry(struct fg_buf *out, const struct entry *entry, size_t number)
{
	const struct fg_log_record *facts = &entry->lead->facts;
	const struct fg_annotated_record *notes = &entry->lead->notes;

	fg_buf_addf(out, "\n%zu. ", number);
	if (facts->has_cause) {
		quote(out, "", facts->cause.name);
		add_count(out, ", ", entry->jobs, "job");
		fg_buf_addf(out, ", last on %s", fg_date_text(entry->last_failure).text);
		quote(out, " in ", facts->job.cell);
		quote(out, "\n    > ", notes->message);
	} else {
		quote(out, "signature ", facts->signature);
	}
	fg_buf_addc(out, '\n');
	if (facts->triaged.failures > 0)
		quote_line(out, "    To do: ", notes->cause.mitigation);
	add_model_notes(out, &notes->model);
	fg_buf_addf(out, "    %s. ", describe_action(entry->lead));
	fg_buf_add_printable(out, entry->lead->decision.reason_text);
	fg_buf_addc(out, '\n');
	quote_line(out, "    ", *notes->ticket_url ? notes->ticket_url : facts->job.url);
}

static void add_heading(struct fg_buf *out, const cJSON *summary, struct fg_arena *arena)
{
	fg_time as_of = fg_json_time(summary, "as_of");
	struct fg_triage triage;

	fg_schema_read_at(&fg_triage_schema, summary, "triage", &triage, arena);
	add_count(out, "", triage.failed_jobs, "failed job");
	add_count(out, " in ", triage.runs, "run");
	if (as_of != FG_NO_TIME)
		fg_buf_addf(out, " up to %s", fg_date_text(as_of).text);
	add_count(out, "; read ", triage.logs, "log");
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
	struct fg_arena arena = { 0 };
	entry_list entries = { 0 };

	for (size_t i = 0; i < records->count; i++)
		if (fg_json_get(records->items[i], "triage"))
			summary = records->items[i];
	if (!summary)
		return false;
	add_heading(out, summary, &arena);
	bool dry_run = find_entries(&entries, records, &arena);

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
	fg_arena_release(&arena);
	return true;
}
