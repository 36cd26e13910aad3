#include "gate/log_summary.h"

#include "base/glob.h"
#include "base/sha256.h"
#include "tickets/log_ticket.h"

#include <stdlib.h>
#include <string.h>

enum { LISTED_JOBS = 10, NAME_DIGITS = 8 };

/* The records of one signature, oldest first. */
struct group {
	FG_ARRAY(cJSON *) records;
};

static fg_time time_of(const cJSON *record)
{
	if (!fg_json_get(record, "cause"))
		return FG_NO_TIME;
	return fg_json_time(record, fg_json_get(record, "time") ? "time" : "as_of");
}

static bool is_on_mainline(const struct fg_logs *logs, const cJSON *record)
{
	const char *branch = fg_json_text(record, "branch");
	const char *mainline = fg_json_text(logs->summary, "triage.branch");

	if (fg_starts_with(fg_json_text(record, "event"), "pull_request"))
		return false;
	if (*mainline)
		return !*branch || fg_equal(branch, mainline);
	return !*branch || fg_equal(branch, "main") || fg_equal(branch, "master");
}

/* A closed ticket covers the failures up to its closing; one that a person closed, all of them. */
static bool test_is_covered(const struct fg_gate *gate, const char *test, fg_time time,
			    const struct fg_ticket **open)
{
	struct fg_test_tickets past = fg_ticket_index_find(&gate->index, test, "");
	const struct fg_ticket *endings[] = { past.closed_issue, past.closed_tracking,
					      past.released };
	bool covered = fg_quarantine_first(&gate->list, test) || past.refused[FG_TICKET_TRACKING] ||
		       past.refused[FG_TICKET_ISSUE];

	for (size_t type = 0; type <= FG_TICKET_QUARANTINE; type++) {
		covered |= past.open[type] != NULL;
		*open = *open ? *open : past.open[type];
	}
	for (size_t i = 0; i < FG_LENGTH(endings); i++)
		covered |= endings[i] && fg_ticket_time(endings[i]) >= time;
	return covered;
}

/* One test that nobody answers for is reason enough to file the log. */
static struct fg_log_objection objection_from_tests(const struct fg_gate *gate, const cJSON *record)
{
	const struct fg_ticket *open = NULL;
	const cJSON *test;
	bool ignored = false, covered = false;

	cJSON_ArrayForEach (test, fg_json_get(record, "cause.tests")) {
		if (fg_glob_find(&gate->settings.ignore, fg_json_string(test)))
			ignored = true;
		else if (test_is_covered(gate, fg_json_string(test), time_of(record), &open))
			covered = true;
		else
			return (struct fg_log_objection){ 0 };
	}
	if (covered)
		return (struct fg_log_objection){
			"test-ticket", "Its tests have tickets of their own, or are quarantined.",
			open
		};
	return (struct fg_log_objection){ ignored ? "ignore" : NULL,
					  "The settings say to ignore its tests.", NULL };
}

static struct fg_log_objection objection(const char *reason, const char *text)
{
	return (struct fg_log_objection){ reason, text, NULL };
}

static bool counts(const struct fg_logs *logs, const cJSON *record)
{
	return fg_json_get(record, "cause") && !fg_json_flag(record, "fork") &&
	       (is_on_mainline(logs, record) || fg_json_flag(record, "passed_on_rerun"));
}

struct fg_log_objection fg_log_objection(const struct fg_logs *logs, const cJSON *record)
{
	const char *name = fg_json_text(record, "cause.name");
	const char *signature = fg_json_text(record, "signature");

	if (fg_json_flag(record, "fork"))
		return objection("fork", "It comes from an untrusted run.");
	if (fg_equal(name, "code_error"))
		return objection("code-error", "It is an error in the code, and no flake.");
	if (!fg_log_ticket_accepts_cause(name) || !*signature)
		return objection("unknown-cause", "Nothing in its log shows it to be a flake.");
	if (!counts(logs, record))
		return objection("authors-change",
				 "It failed off the mainline, and no re-run has passed.");
	if (fg_glob_find(&logs->gate->settings.ignore, signature))
		return objection("ignore", "The settings say to ignore its signature.");
	return objection_from_tests(logs->gate, record);
}

/* Hashed, because it goes into a marker: the workflow's digits, then the cell's. */
struct job_name {
	char text[2 * NAME_DIGITS + 1];
};

static struct job_name job_of(const cJSON *item)
{
	const char *workflow = fg_json_text(item, "workflow"), *cell = fg_json_text(item, "cell");
	struct job_name name = { { 0 } };

	memcpy(name.text, fg_sha256(workflow, strlen(workflow), NAME_DIGITS).hex, NAME_DIGITS);
	memcpy(name.text + NAME_DIGITS, fg_sha256(cell, strlen(cell), NAME_DIGITS).hex,
	       NAME_DIGITS);
	return name;
}

struct passes {
	long count;	/* after the time asked about */
	fg_time last;	/* of all */
	fg_time unread; /* the job's latest failure whose log is missing */
};

/* An entry with no cell stands for green runs of the whole workflow. */
static struct passes passes_of(const struct fg_logs *logs, const char *job, fg_time after)
{
	struct passes passes = { 0, FG_NO_TIME, FG_NO_TIME };
	const cJSON *entry, *pass;

	cJSON_ArrayForEach (entry, fg_json_get(logs->summary, "triage.jobs")) {
		size_t digits = *fg_json_text(entry, "cell") ? 2 * NAME_DIGITS : NAME_DIGITS;

		if (strncmp(job_of(entry).text, job, digits) != 0)
			continue;
		passes.unread = FG_MAX(passes.unread, fg_json_time(entry, "unread"));
		cJSON_ArrayForEach (pass, fg_json_get(entry, "passes")) {
			fg_time time;

			if (fg_parse_time(fg_json_string(pass), &time))
				continue;
			passes.count += time > after;
			passes.last = FG_MAX(passes.last, time);
		}
	}
	return passes;
}

/* How many mainline runs the job has failed in this way since it last passed. */
static long streak_of(const struct fg_logs *logs, const struct group *group, const char *job)
{
	fg_time passed = passes_of(logs, job, FG_NO_TIME).last;
	struct fg_map runs = { 0 };

	for (size_t i = 0; logs->summary && i < group->records.count; i++) {
		const cJSON *record = group->records.items[i];

		if (counts(logs, record) && !fg_json_flag(record, "passed_on_rerun") &&
		    time_of(record) > passed && fg_equal(job_of(record).text, job))
			fg_map_adds(&runs, fg_json_text(record, "run"));
	}
	long streak = fg_map_count(&runs);

	fg_map_release(&runs);
	return streak;
}

/* Whether the job of the `latest` failure had failed so before, and passed in between. */
static bool has_recurred(const struct fg_logs *logs, const struct group *group, const cJSON *latest)
{
	struct job_name job = job_of(latest);

	for (size_t i = 0; i < group->records.count; i++) {
		const cJSON *first = group->records.items[i];

		if (counts(logs, first) && fg_equal(job_of(first).text, job.text))
			return passes_of(logs, job.text, time_of(first)).count >
			       passes_of(logs, job.text, time_of(latest)).count;
	}
	return false;
}

/* Days alone prove nothing: the job must have run, and every failure of it must have been read. */
static bool is_silent(const struct fg_logs *logs, const struct group *group,
		      const struct fg_ticket *ticket)
{
	const struct fg_gate_settings *settings = &logs->gate->settings;
	const char *job = ticket->marker.log.job;
	fg_time now = fg_json_time(logs->summary, "as_of");
	fg_time last = FG_MAX(ticket->marker.log.last, passes_of(logs, job, FG_NO_TIME).unread);

	for (size_t i = 0; i < group->records.count; i++)
		if (counts(logs, group->records.items[i]))
			last = FG_MAX(last, time_of(group->records.items[i]));
	return now != FG_NO_TIME && last != FG_NO_TIME &&
	       (now - last) / FG_DAY >= settings->silent_days &&
	       passes_of(logs, job, last).count >= settings->close_runs;
}

static void list_job(cJSON *jobs, const cJSON *record)
{
	static const char *const copied[] = { "run",	"url",	"cell",
					      "branch", "time", "passed_on_rerun" };

	if (cJSON_GetArraySize(jobs) >= LISTED_JOBS)
		return;
	cJSON *job = fg_json_set_object(jobs, NULL);

	for (size_t i = 0; i < FG_LENGTH(copied); i++)
		fg_json_copy(job, copied[i], record, copied[i]);
}

/* Returns the latest flake to file, or NULL. */
static cJSON *count_flakes(const struct fg_logs *logs, const struct group *group, cJSON *sum)
{
	cJSON *latest = NULL, *jobs = fg_json_set_array(sum, "jobs");
	long failures = 0, reruns = 0;
	const struct fg_ticket *successor = NULL;
	struct fg_map runs = { 0 };

	for (size_t i = group->records.count; i--;) {
		cJSON *record = group->records.items[i];
		struct fg_log_objection against = fg_log_objection(logs, record);

		if (!successor && against.ticket && *against.ticket->id.text)
			successor = against.ticket;
		if (against.reason)
			continue;
		latest = latest ? latest : record;
		failures++;
		reruns += fg_json_flag(record, "passed_on_rerun");
		fg_map_adds(&runs, fg_json_text(record, "run"));
		fg_json_set_time(sum, "first", time_of(record));
		list_job(jobs, record);
	}
	fg_json_set_count(sum, "failures", failures);
	fg_json_set_count(sum, "runs", fg_map_count(&runs));
	fg_json_set_count(sum, "passed_on_rerun", reruns);
	if (!latest && successor)
		fg_log_ticket_set_successor(sum, successor);
	fg_map_release(&runs);
	return latest;
}

static cJSON *stand_in(const struct fg_logs *logs, const char *signature, fg_record_list *records)
{
	cJSON *record = fg_record_new("log");

	fg_json_copy(record, "as_of", logs->summary, "as_of");
	fg_json_set_text(record, "signature", signature);
	FG_PUSH(*records, record);
	return record;
}

static void sum_up(const struct fg_logs *logs, const char *signature, const struct group *group,
		   fg_record_list *records)
{
	const struct fg_ticket *ticket = fg_log_ticket_find(&logs->gate->index, signature);
	cJSON *sum = fg_json_object(), *latest = count_flakes(logs, group, sum);
	bool open = ticket && ticket->origin == FG_TICKET_FROM_TRACKER &&
		    ticket->state == FG_TICKET_OPEN;

	if (latest) {
		fg_json_set_time(sum, "last", time_of(latest));
		fg_json_set_text(sum, "job", job_of(latest).text);
		fg_json_set_count(sum, "streak", streak_of(logs, group, job_of(latest).text));
		fg_json_set_flag(sum, "recurred", has_recurred(logs, group, latest));
	} else if (open) {
		latest = group->records.count ? group->records.items[group->records.count - 1]
					      : stand_in(logs, signature, records);
	}
	if (open)
		fg_json_set_flag(sum, "silent", is_silent(logs, group, ticket));
	if (latest)
		fg_json_set(latest, "triaged", sum);
	else
		cJSON_Delete(sum);
}

static int by_time(const void *left, const void *right)
{
	const cJSON *a = *(cJSON *const *)left, *b = *(cJSON *const *)right;
	static const char *const keys[] = { "run", "cell", "path" };
	int order = FG_COMPARE(time_of(a), time_of(b));

	for (size_t i = 0; !order && i < FG_LENGTH(keys); i++)
		order = fg_natural_compare(fg_json_text(a, keys[i]), fg_json_text(b, keys[i]));
	return order;
}

struct fg_logs fg_logs_sum_up(const struct fg_gate *gate, fg_record_list *records)
{
	const fg_tickets *tickets = &gate->index.tickets;
	struct group *groups = fg_alloc(records->count + tickets->count + 1, sizeof(*groups));
	struct fg_logs logs = { .gate = gate };
	struct fg_map signatures = { 0 };

	for (size_t i = 0; i < records->count; i++) {
		cJSON *record = records->items[i];

		if (fg_json_is(record, "kind", "summary") && fg_json_get(record, "triage"))
			logs.summary = record;
		if (!fg_json_is(record, "kind", "log"))
			continue;
		struct group *group =
			&groups[fg_map_adds(&signatures, fg_json_text(record, "signature"))];

		cJSON_DeleteItemFromObjectCaseSensitive(record, "triaged");
		FG_PUSH(group->records, record);
	}
	for (size_t i = 0; logs.summary && i < tickets->count; i++)
		if (tickets->items[i].marker.type == FG_TICKET_LOG)
			fg_map_adds(&signatures, tickets->items[i].marker.signature);
	for (uint32_t i = 0; i < fg_map_count(&signatures); i++) {
		FG_SORT(groups[i].records, by_time);
		sum_up(&logs, fg_map_key(&signatures, i), &groups[i], records);
		free(groups[i].records.items);
	}
	fg_map_release(&signatures);
	free(groups);
	return logs;
}
