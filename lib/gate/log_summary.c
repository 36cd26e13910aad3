/*
 * Sums up the records of failed jobs' logs signature by signature, so that the gate makes one
 * decision for each way of failing. The result is the key `triaged` of flakeguard-records(5).
 */
#include "gate/steps.h"

#include "base/sha256.h"
#include "gate/log_exclusion.h"
#include "io/jsonl.h"
#include "tickets/log_ticket.h"

#include <stdlib.h>
#include <string.h>

enum { LISTED_JOBS = 10, HASH_DIGITS = 8 };

/* The logs with one signature, oldest first. */
typedef FG_ARRAY(struct fg_record *) log_list;

struct summary {
	const struct fg_gate *gate;
	struct fg_record_set *records;
	const struct fg_triage *triage; /* or NULL */
	fg_time now;			/* the time of `triage` */
};

/* A job's name goes into a ticket's marker, so it is hashed: first the workflow, then the cell. */
struct job_hash {
	char text[2 * HASH_DIGITS + 1];
};

static struct job_hash hash_job(const char *workflow, const char *cell)
{
	struct job_hash hash = { { 0 } };

	memcpy(hash.text, fg_sha256(workflow, strlen(workflow), HASH_DIGITS).hex, HASH_DIGITS);
	memcpy(hash.text + HASH_DIGITS, fg_sha256(cell, strlen(cell), HASH_DIGITS).hex,
	       HASH_DIGITS);
	return hash;
}

static bool is_failure_of(const struct summary *sum, const struct fg_log_record *log,
			  const char *job)
{
	return fg_gate_log_counts(sum->triage, log) &&
	       fg_equal(hash_job(log->workflow, log->job.cell).text, job);
}

struct job_results {
	long passes;	   /* after the time that was asked about */
	fg_time last_pass; /* of all */
	fg_time unread;	   /* its latest failure whose log is missing */
};

static struct job_results results_of(const struct summary *sum, const char *job, fg_time after)
{
	struct job_results results = { 0, FG_NO_TIME, FG_NO_TIME };

	for (size_t i = 0; sum->triage && i < sum->triage->jobs.count; i++) {
		const struct fg_triage_job *entry = &sum->triage->jobs.items[i];
		/* An entry with no cell is about the whole workflow, and so about each job. */
		size_t digits = *entry->cell ? 2 * HASH_DIGITS : HASH_DIGITS;

		if (strncmp(hash_job(entry->workflow, entry->cell).text, job, digits) != 0)
			continue;
		results.unread = FG_MAX(results.unread, entry->unread);
		for (size_t k = 0; k < entry->passes.count; k++) {
			results.passes += entry->passes.items[k] > after;
			results.last_pass = FG_MAX(results.last_pass, entry->passes.items[k]);
		}
	}
	return results;
}

/* In how many runs the job has failed in this way since it last passed, if its passes are known. */
static long streak_of(const struct summary *sum, const log_list *logs, const char *job)
{
	fg_time passed = results_of(sum, job, FG_NO_TIME).last_pass;
	struct fg_map runs = { 0 };

	for (size_t i = 0; sum->triage && i < logs->count; i++) {
		const struct fg_log_record *log = logs->items[i]->log;

		if (fg_gate_log_time(logs->items[i]) > passed && !log->job.passed_on_rerun &&
		    is_failure_of(sum, log, job))
			fg_map_adds(&runs, log->job.run);
	}
	long streak = fg_map_count(&runs);

	fg_map_release(&runs);
	return streak;
}

/* Whether the job passed between its first failure of this sort and its last. */
static bool has_recurred(const struct summary *sum, const log_list *logs, const char *job,
			 fg_time last)
{
	for (size_t i = 0; i < logs->count; i++)
		if (is_failure_of(sum, logs->items[i]->log, job))
			return results_of(sum, job, fg_gate_log_time(logs->items[i])).passes >
			       results_of(sum, job, last).passes;
	return false;
}

/* Days alone prove nothing: the job must have run, and every failure of it must have been read. */
static bool is_silent(const struct summary *sum, const log_list *logs,
		      const struct fg_ticket *ticket)
{
	const struct fg_gate_settings *settings = &sum->gate->settings;
	const char *job = ticket->marker.log.job;
	fg_time last = FG_MAX(ticket->marker.log.last, results_of(sum, job, FG_NO_TIME).unread);

	for (size_t i = 0; i < logs->count; i++)
		if (fg_gate_log_counts(sum->triage, logs->items[i]->log))
			last = FG_MAX(last, fg_gate_log_time(logs->items[i]));
	return sum->now != FG_NO_TIME && last != FG_NO_TIME &&
	       (sum->now - last) / FG_DAY >= settings->silent_days &&
	       results_of(sum, job, last).passes >= settings->close_runs;
}

/* Counts the logs that are not excluded, and returns the latest of them, or NULL. */
static struct fg_record *count_failures(struct fg_triaged *triaged, const struct summary *sum,
					const log_list *logs)
{
	struct fg_record *latest = NULL;
	const struct fg_ticket *successor = NULL;
	struct fg_map runs = { 0 };

	for (size_t i = logs->count; i--;) {
		struct fg_record *record = logs->items[i];
		struct fg_log_exclusion excluded =
			fg_gate_log_exclusion(sum->gate, sum->triage, record);

		if (!successor && excluded.ticket && *excluded.ticket->id.text)
			successor = excluded.ticket;
		if (excluded.reason)
			continue;
		latest = latest ? latest : record;
		triaged->failures++;
		triaged->passed_on_rerun += record->log->job.passed_on_rerun;
		fg_map_adds(&runs, record->log->job.run);
		if (fg_gate_log_time(record) != FG_NO_TIME)
			triaged->first = fg_gate_log_time(record);
		if (triaged->jobs.count < LISTED_JOBS)
			FG_LIST_ADD(&sum->records->arena, triaged->jobs, record->log->job);
	}
	triaged->runs = fg_map_count(&runs);
	if (!latest && successor)
		fg_log_ticket_set_successor(triaged, successor);
	fg_map_release(&runs);
	return latest;
}

static struct fg_record *add_record_of_issue(const struct summary *sum, const char *signature)
{
	cJSON *json = fg_record_new("log");

	fg_json_set_time(json, "as_of", sum->now);
	fg_json_set_text(json, "signature", signature);
	fg_record_set_add(sum->records, json, FG_AFTER_CLASSIFY);
	return sum->records->list.items[sum->records->list.count - 1];
}

static void summarize(const struct summary *sum, const char *signature, const log_list *logs)
{
	const struct fg_ticket *ticket = fg_log_ticket_find(&sum->gate->index, signature);
	struct fg_triaged triaged;

	fg_schema_clear(&fg_triaged_schema, &triaged);
	struct fg_record *record = count_failures(&triaged, sum, logs);

	if (record) {
		struct job_hash job = hash_job(record->log->workflow, record->log->job.cell);

		triaged.last = fg_gate_log_time(record);
		triaged.job = fg_arena_strdup(&sum->records->arena, job.text);
		triaged.has_streak = triaged.has_recurred = true;
		triaged.streak = streak_of(sum, logs, job.text);
		triaged.recurred = has_recurred(sum, logs, job.text, triaged.last);
	}
	if (ticket && ticket->origin == FG_TICKET_FROM_TRACKER && ticket->state == FG_TICKET_OPEN) {
		triaged.has_silent = true;
		triaged.silent = is_silent(sum, logs, ticket);
		if (!record)
			record = logs->count ? logs->items[logs->count - 1]
					     : add_record_of_issue(sum, signature);
	}
	if (record)
		fg_record_put_triaged(record, &triaged);
}

static int oldest_first(const void *left, const void *right)
{
	const struct fg_record *a = *(struct fg_record *const *)left;
	const struct fg_record *b = *(struct fg_record *const *)right;
	int order = FG_COMPARE(fg_gate_log_time(a), fg_gate_log_time(b));

	if (!order)
		order = fg_natural_compare(a->log->job.run, b->log->job.run);
	if (!order)
		order = fg_natural_compare(a->log->job.cell, b->log->job.cell);
	return order ? order : fg_natural_compare(a->log->path, b->log->path);
}

const struct fg_triage *fg_gate_summarize_logs(const struct fg_gate *gate,
					       struct fg_record_set *records)
{
	const fg_tickets *tickets = &gate->index.tickets;
	log_list *lists = fg_alloc(records->list.count + tickets->count + 1, sizeof(*lists));
	struct summary sum = { .gate = gate, .records = records, .now = FG_NO_TIME };
	struct fg_map signatures = { 0 };

	for (size_t i = 0; i < records->list.count; i++) {
		struct fg_record *record = records->list.items[i];

		if (record->triage) {
			sum.triage = record->triage;
			sum.now = record->as_of;
		}
		if (!record->log)
			continue;
		log_list *logs = &lists[fg_map_adds(&signatures, record->log->signature)];

		fg_record_put_triaged(record, NULL);
		FG_PUSH(*logs, record);
	}
	/* Only a triage has looked at every job, so only then does a missing log mean silence. */
	for (size_t i = 0; sum.triage && i < tickets->count; i++)
		if (tickets->items[i].marker.type == FG_TICKET_LOG)
			fg_map_adds(&signatures, tickets->items[i].marker.signature);
	for (uint32_t i = 0; i < fg_map_count(&signatures); i++) {
		FG_SORT(lists[i], oldest_first);
		summarize(&sum, fg_map_key(&signatures, i), &lists[i]);
		free(lists[i].items);
	}
	fg_map_release(&signatures);
	free(lists);
	return sum.triage;
}
