#include "ingest/run_ids.h"

#include "records/observation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define REWRITTEN "~at"

/* A job that took longer than a day, or a retry that waited for a month, is beyond belief. */
#define LONGEST_JOB FG_DAY
#define LONGEST_WAIT (30 * FG_DAY)

enum { GUESS_DIGITS = 8 };

struct fg_run_ids_job {
	const char *place; /* the attempt and the cell, as in the job's key */
	const char *branch, *commit, *reports;
	fg_time earliest, latest;
	uint32_t next; /* in its run, or FG_NONE */
};

struct fg_run_ids_run {
	uint32_t first_job;
	long last_chosen; /* by `clock`; 0 if never */
};

/* A job may be the stored one for want of a commit or a time to say otherwise. */
enum fit { CONFLICTS, FITS, MAY_BE_THE_JOB, IS_THE_JOB };

static void add_job(struct fg_run_ids *names, const char *run, size_t length,
		    struct fg_run_ids_job job)
{
	uint32_t number = fg_map_add(&names->runs, run, length);

	if (number == names->items.count)
		FG_PUSH(names->items, (struct fg_run_ids_run){ .first_job = FG_NONE });
	job.next = names->items.items[number].first_job;
	names->items.items[number].first_job = (uint32_t)names->jobs.count;
	FG_PUSH(names->jobs, job);
}

/* Where "-1a2b3c4d" starts in an id that ends so, or so and a count; else NULL. */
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

void fg_run_ids_add_stored(struct fg_run_ids *names, const struct fg_stored_job *job)
{
	size_t length = fg_run_key_length(job->key);
	const char *suffix = job->latest == FG_NO_TIME ? guess_suffix(job->key, length) : NULL;

	if (suffix)
		fg_map_add(&names->paths, job->key, (size_t)(suffix - job->key));
	add_job(names, job->key, length,
		(struct fg_run_ids_job){ job->key + length + 1, job->branch, job->commit,
					 job->reports, job->earliest, job->latest, FG_NONE });
}

static fg_time time_between(const struct fg_run_ids_job *stored, fg_time time)
{
	if (time == FG_NO_TIME || stored->latest == FG_NO_TIME)
		return 0;
	return FG_MAX(stored->earliest - time, time - stored->latest);
}

static enum fit fit_job(const struct fg_run_ids_job *stored, const struct fg_run_ids_job *job)
{
	bool other_commit = !fg_commits_agree(stored->commit, job->commit);
	bool same_commit = !other_commit && *stored->commit && *job->commit;
	bool other_branch =
		*stored->branch && *job->branch && !fg_equal(stored->branch, job->branch);
	fg_time apart = time_between(stored, job->latest);

	/* The cells of one run may test different merge commits, though not on different days. */
	if (!fg_equal(stored->place, job->place)) {
		bool same_attempt =
			!strncmp(stored->place, job->place, strcspn(job->place, "\t") + 1);

		return same_attempt && other_commit && apart > LONGEST_JOB ? CONFLICTS : FITS;
	}
	if (other_commit || (other_branch && !same_commit) ||
	    apart > (same_commit ? LONGEST_WAIT : LONGEST_JOB))
		return CONFLICTS;
	bool equally_known = !*stored->commit == !*job->commit &&
			     !*stored->branch == !*job->branch &&
			     (stored->latest == FG_NO_TIME) == (job->latest == FG_NO_TIME);

	return equally_known ? IS_THE_JOB : MAY_BE_THE_JOB;
}

/* A store of format 1 may have several runs under one id, so finding the job settles it. */
static enum fit fit_run(const struct fg_run_ids *names, uint32_t run,
			const struct fg_run_ids_job *job)
{
	enum fit best = FITS;
	bool conflict = false;

	for (uint32_t i = names->items.items[run].first_job; i != FG_NONE;
	     i = names->jobs.items[i].next) {
		enum fit fit = fit_job(&names->jobs.items[i], job);

		if (fit == IS_THE_JOB)
			return fit;
		conflict |= fit == CONFLICTS;
		best = FG_MAX(best, fit);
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
static bool was_written_again(const struct fg_run_ids *names, uint32_t run,
			      const struct fg_report_id *report)
{
	struct fg_report_id stored;
	bool again = false;

	for (uint32_t i = names->items.items[run].first_job; i != FG_NONE;
	     i = names->jobs.items[i].next) {
		size_t length;

		for (const char *at = names->jobs.items[i].reports;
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
static void mark_rewritten(const struct fg_run_ids *names, struct fg_buf *run,
			   const struct fg_report_id *report)
{
	if (!report || report->origin != FG_RUN_GUESSED || !report->written)
		return;
	uint32_t number = fg_map_find(&names->runs, run->data, run->length);
	const char *suffix = guess_suffix(run->data, run->length);

	if (!suffix ||
	    fg_map_find(&names->paths, run->data, (size_t)(suffix - run->data)) == FG_NONE ||
	    (number != FG_NONE && !was_written_again(names, number, report)))
		return;
	char *tail = fg_strdup(suffix);

	fg_buf_cut(run, (size_t)(suffix - run->data));
	fg_buf_addf(run, REWRITTEN "%" PRIu64 "%s", report->written, tail);
	free(tail);
}

static void spell_use(struct fg_buf *run, size_t length, long use)
{
	fg_buf_cut(run, length);
	if (use > 1)
		fg_buf_addf(run, FG_REUSED_RUN "%ld", use);
}

/* Of the runs that have had this id: one with the job, else the one last chosen, else the newest.
 */
static enum fit choose_use(struct fg_run_ids *names, struct fg_buf *run,
			   const struct fg_run_ids_job *job)
{
	size_t length = run->length;
	enum fit best = CONFLICTS;
	long use = 1, best_use = 0, best_chosen = 0;

	for (uint32_t number;
	     (number = fg_map_find(&names->runs, run->data, run->length)) != FG_NONE;
	     spell_use(run, length, ++use)) {
		enum fit fit = fit_run(names, number, job);
		long chosen = names->items.items[number].last_chosen;

		if (fit == CONFLICTS || fit < best || (fit == best && chosen < best_chosen))
			continue;
		best = fit, best_use = use, best_chosen = chosen;
	}
	spell_use(run, length, best_use ? best_use : use);
	if (!best_use && use > 1 && !names->renamed++)
		names->example = fg_strdup(strchr(run->data, '\t') + 1);
	return best;
}

static const char *keep(struct fg_run_ids *names, const char *text, size_t length)
{
	return fg_map_key(&names->texts, fg_map_add(&names->texts, text, length));
}

static struct fg_run_ids_job describe(struct fg_run_ids *names, const struct fg_encoded_job *job)
{
	const char *place = job->key + fg_run_key_length(job->key) + 1;
	const char *branch = job->variant + strlen(job->key) + 1;
	const char *commit = strchr(branch, '\t') + 1;
	fg_time time = fg_time_is_wrong(job->time) ? FG_NO_TIME : job->time;

	return (struct fg_run_ids_job){ .place = keep(names, place, strlen(place)),
					.branch = keep(names, branch, strcspn(branch, "\t")),
					.commit = keep(names, commit, strcspn(commit, "\t")),
					.reports = "",
					.earliest = time,
					.latest = time };
}

char *fg_run_ids_assign(struct fg_run_ids *names, const struct fg_encoded_job *job,
			const struct fg_report_id *report)
{
	struct fg_run_ids_job named = describe(names, job);
	size_t length = fg_run_key_length(job->key);
	struct fg_buf run = { 0 };

	fg_buf_add(&run, job->key, length);
	mark_rewritten(names, &run, report);
	if (choose_use(names, &run, &named) != IS_THE_JOB)
		add_job(names, run.data, run.length, named);
	names->items.items[fg_map_finds(&names->runs, run.data)].last_chosen = ++names->clock;
	char *id = run.length == length ? NULL : fg_strdup(strchr(run.data, '\t') + 1);

	fg_buf_release(&run);
	return id;
}

void fg_run_ids_release(struct fg_run_ids *names)
{
	fg_map_release(&names->runs);
	fg_map_release(&names->paths);
	fg_map_release(&names->texts);
	free(names->items.items);
	free(names->jobs.items);
	free(names->example);
}
