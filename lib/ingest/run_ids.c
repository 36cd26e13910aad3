#include "ingest/run_ids.h"

#include "records/observation.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define REWRITTEN "~at"

/* We assume that no job takes longer than a day, and that no retry waits longer than a month. */
#define LONGEST_JOB FG_DAY
#define LONGEST_WAIT (30 * FG_DAY)

enum { GUESS_DIGITS = 8 };

struct fg_run_ids_job {
	const char *attempt_and_cell; /* the attempt and the cell, as in the job's key */
	const char *branch, *commit, *reports;
	fg_time earliest, latest;
	uint32_t next; /* in its run, or FG_NONE */
};

struct fg_run_ids_cell {
	const char *cell, *run; /* both interned */
};

struct fg_run_ids_run {
	uint32_t first_job;
	long last_chosen; /* by `clock`; 0 if never */
};

/*
 * How an incoming job compares with a stored one. MAY_BE_THE_JOB lacks a commit or a time to tell.
 */
enum match { CONFLICTS, COMPATIBLE, MAY_BE_THE_JOB, IS_THE_JOB };

static const char *intern(struct fg_run_ids *ids, const char *text, size_t length)
{
	return fg_map_key(&ids->texts, fg_map_add(&ids->texts, text, length));
}

static void add_job(struct fg_run_ids *ids, const char *run, size_t length,
		    struct fg_run_ids_job job)
{
	uint32_t number = fg_map_add(&ids->runs, run, length);

	if (number == ids->items.count)
		FG_PUSH(ids->items, (struct fg_run_ids_run){ .first_job = FG_NONE });
	job.next = ids->items.items[number].first_job;
	ids->items.items[number].first_job = (uint32_t)ids->jobs.count;
	FG_PUSH(ids->jobs, job);
}

/*
 * A guessed id ends in a hash such as "-1a2b3c4d", and perhaps a count. Returns that part, or NULL.
 */
static const char *guess_suffix(const char *id, size_t length)
{
	const char *end = id + length;

	for (int tries = 0; tries < 2; tries++) {
		const char *dash = end;

		while (dash > id && *--dash != '-')
			continue;
		if (dash == id)
			return NULL;
		if (end - dash - 1 == GUESS_DIGITS &&
		    strspn(dash + 1, "0123456789abcdef") == GUESS_DIGITS)
			return dash;
		if (dash + 1 + strspn(dash + 1, "0123456789") != end)
			return NULL;
		end = dash;
	}
	return NULL;
}

void fg_run_ids_add_stored(struct fg_run_ids *ids, const struct fg_stored_job *job)
{
	size_t length = fg_run_key_length(job->key);
	const char *suffix = job->latest == FG_NO_TIME ? guess_suffix(job->key, length) : NULL;

	if (suffix)
		fg_map_add(&ids->paths, job->key, (size_t)(suffix - job->key));
	add_job(ids, job->key, length,
		(struct fg_run_ids_job){ job->key + length + 1, job->branch, job->commit,
					 job->reports, job->earliest, job->latest, FG_NONE });
}

static fg_time time_between(const struct fg_run_ids_job *stored, fg_time time)
{
	if (time == FG_NO_TIME || stored->latest == FG_NO_TIME)
		return 0;
	return FG_MAX(stored->earliest - time, time - stored->latest);
}

static enum match match_job(const struct fg_run_ids_job *stored, const struct fg_run_ids_job *job)
{
	bool other_commit = !fg_commits_agree(stored->commit, job->commit);
	bool same_commit = !other_commit && *stored->commit && *job->commit;
	bool other_branch =
		*stored->branch && *job->branch && !fg_equal(stored->branch, job->branch);
	fg_time apart = time_between(stored, job->latest);

	/* The cells of one run may test different merge commits, though not on different days. */
	if (!fg_equal(stored->attempt_and_cell, job->attempt_and_cell)) {
		bool same_attempt = !strncmp(stored->attempt_and_cell, job->attempt_and_cell,
					     strcspn(job->attempt_and_cell, "\t") + 1);

		return same_attempt && other_commit && apart > LONGEST_JOB ? CONFLICTS : COMPATIBLE;
	}
	if (other_commit || (other_branch && !same_commit) ||
	    apart > (same_commit ? LONGEST_WAIT : LONGEST_JOB))
		return CONFLICTS;
	bool equally_known = !*stored->commit == !*job->commit &&
			     !*stored->branch == !*job->branch &&
			     (stored->latest == FG_NO_TIME) == (job->latest == FG_NO_TIME);

	return equally_known ? IS_THE_JOB : MAY_BE_THE_JOB;
}

/* In a store of format 1 several runs may share an id, so an exact match outweighs any conflict. */
static enum match match_run(const struct fg_run_ids *ids, uint32_t run,
			    const struct fg_run_ids_job *job)
{
	enum match best = COMPATIBLE;
	bool conflict = false;

	for (uint32_t i = ids->items.items[run].first_job; i != FG_NONE;
	     i = ids->jobs.items[i].next) {
		enum match match = match_job(&ids->jobs.items[i], job);

		if (match == IS_THE_JOB)
			return match;
		conflict |= match == CONFLICTS;
		best = FG_MAX(best, match);
	}
	return conflict ? CONFLICTS : best;
}

bool fg_run_id_is_guessed(const char *job)
{
	return guess_suffix(job, fg_run_key_length(job));
}

bool fg_run_id_is_rewritten(const char *job)
{
	const char *mark = strstr(job, REWRITTEN);

	return mark && mark < job + fg_run_key_length(job) && fg_run_id_is_guessed(job);
}

/* Whether the run has this report only from files that were written at another time. */
static bool was_written_again(const struct fg_run_ids *ids, uint32_t run,
			      const struct fg_report_id *report)
{
	struct fg_report_id stored;
	bool again = false;

	for (uint32_t i = ids->items.items[run].first_job; i != FG_NONE;
	     i = ids->jobs.items[i].next) {
		size_t length;

		for (const char *at = ids->jobs.items[i].reports;
		     (length = fg_report_id_parse(at, &stored)); at += length + 1) {
			if (stored.hash != report->hash)
				continue;
			if (stored.written == report->written)
				return false;
			again = true;
		}
	}
	return again;
}

/*
 * A guessed id is made of the path and the content. For a file that is written again in place, the
 * time of writing goes between them, which tells its runs apart and puts them in order.
 */
static void mark_rewritten(const struct fg_run_ids *ids, struct fg_buf *run,
			   const struct fg_report_id *report)
{
	if (!report || report->origin != FG_RUN_GUESSED || !report->written)
		return;
	uint32_t number = fg_map_find(&ids->runs, run->data, run->length);
	const char *suffix = guess_suffix(run->data, run->length);

	if (!suffix ||
	    fg_map_find(&ids->paths, run->data, (size_t)(suffix - run->data)) == FG_NONE ||
	    (number != FG_NONE && !was_written_again(ids, number, report)))
		return;
	char *tail = fg_strdup(suffix);

	fg_buf_cut(run, (size_t)(suffix - run->data));
	fg_buf_addf(run, REWRITTEN "%" PRIu64 "%s", report->written, tail);
	free(tail);
}

/* Each cell's file has its own time of writing, so the run's first cell decides for them all. */
static void mark_rewritten_run(struct fg_run_ids *ids, struct fg_buf *run, const char *cell,
			       const struct fg_report_id *report)
{
	if (!report || report->origin != FG_RUN_GUESSED)
		return;
	uint32_t number = fg_map_add(&ids->guessed, run->data, run->length);

	if (number == ids->first_cells.count)
		FG_PUSH(ids->first_cells, (struct fg_run_ids_cell){ cell, NULL });
	struct fg_run_ids_cell *first = &ids->first_cells.items[number];

	if (first->cell != cell) {
		fg_buf_set(run, first->run);
		return;
	}
	mark_rewritten(ids, run, report);
	first->run = intern(ids, run->data, run->length);
}

static void set_reuse_suffix(struct fg_buf *run, size_t length, long use)
{
	fg_buf_cut(run, length);
	if (use > 1)
		fg_buf_addf(run, FG_REUSED_RUN "%ld", use);
}

/*
 * Sets `run` to the best of the runs that have had this id: one that has the job, else the one last
 * chosen, else the newest. If all conflict with the job, it gets the next free suffix.
 */
static enum match choose_reuse(struct fg_run_ids *ids, struct fg_buf *run,
			       const struct fg_run_ids_job *job)
{
	size_t length = run->length;
	enum match best = CONFLICTS;
	long use = 1, best_use = 0, best_chosen = 0;

	for (uint32_t number; (number = fg_map_find(&ids->runs, run->data, run->length)) != FG_NONE;
	     set_reuse_suffix(run, length, ++use)) {
		enum match match = match_run(ids, number, job);
		long chosen = ids->items.items[number].last_chosen;

		if (match == CONFLICTS || match < best || (match == best && chosen < best_chosen))
			continue;
		best = match, best_use = use, best_chosen = chosen;
	}
	set_reuse_suffix(run, length, best_use ? best_use : use);
	if (!best_use && use > 1 && !ids->renamed++)
		ids->example = fg_strdup(strchr(run->data, '\t') + 1);
	return best;
}

static struct fg_run_ids_job describe(struct fg_run_ids *ids, const struct fg_encoded_job *job)
{
	const char *attempt_and_cell = job->key + fg_run_key_length(job->key) + 1;
	const char *branch = job->variant + strlen(job->key) + 1;
	const char *commit = strchr(branch, '\t') + 1;
	fg_time time = fg_time_is_wrong(job->time) ? FG_NO_TIME : job->time;

	return (struct fg_run_ids_job){ .attempt_and_cell = intern(ids, attempt_and_cell,
								   strlen(attempt_and_cell)),
					.branch = intern(ids, branch, strcspn(branch, "\t")),
					.commit = intern(ids, commit, strcspn(commit, "\t")),
					.reports = "",
					.earliest = time,
					.latest = time };
}

char *fg_run_ids_assign(struct fg_run_ids *ids, const struct fg_encoded_job *job,
			const struct fg_report_id *report)
{
	struct fg_run_ids_job described = describe(ids, job);
	size_t length = fg_run_key_length(job->key);
	struct fg_buf run = { 0 };

	fg_buf_add(&run, job->key, length);
	mark_rewritten_run(ids, &run, described.attempt_and_cell, report);
	if (choose_reuse(ids, &run, &described) != IS_THE_JOB)
		add_job(ids, run.data, run.length, described);
	ids->items.items[fg_map_finds(&ids->runs, run.data)].last_chosen = ++ids->clock;
	char *id = run.length == length ? NULL : fg_strdup(strchr(run.data, '\t') + 1);

	fg_buf_release(&run);
	return id;
}

static long attempt_by_start(const struct fg_run_ids *ids, const struct fg_encoded_job *job)
{
	uint32_t run = fg_map_find(&ids->runs, job->key, fg_run_key_length(job->key));
	long last = 0;
	bool has_first = false;

	for (uint32_t i = run == FG_NONE ? FG_NONE : ids->items.items[run].first_job; i != FG_NONE;
	     i = ids->jobs.items[i].next) {
		const struct fg_run_ids_job *stored = &ids->jobs.items[i];
		char *cell;
		long attempt = strtol(stored->attempt_and_cell, &cell, 10);

		if (!fg_equal(cell, strrchr(job->key, '\t')))
			continue;
		if (time_between(stored, job->time) <= 0)
			return attempt;
		last = FG_MAX(last, attempt);
		has_first |= attempt == 1;
	}
	/* Another store's retries are numbered already, and may be read before its first attempt.
	 */
	return has_first ? last + (last < LONG_MAX) : 1;
}

/* The reports of one job may each have a time of their own, so its address settles it once. */
long fg_run_ids_attempt(struct fg_run_ids *ids, const struct fg_encoded_job *job, const char *url)
{
	if (!strstr(url, "/-/jobs/"))
		return 1;
	uint32_t number = fg_map_addf(&ids->urls, "%s\t%s", job->key, url);

	if (number >= ids->attempts.count)
		FG_PUSH(ids->attempts, attempt_by_start(ids, job));
	return ids->attempts.items[number];
}

void fg_run_ids_release(struct fg_run_ids *ids)
{
	fg_map_release(&ids->guessed);
	free(ids->first_cells.items);
	fg_map_release(&ids->urls);
	free(ids->attempts.items);
	fg_map_release(&ids->runs);
	fg_map_release(&ids->paths);
	fg_map_release(&ids->texts);
	free(ids->items.items);
	free(ids->jobs.items);
	free(ids->example);
}
