#include "ingest/duplicates.h"

#include "ingest/run_ids.h"

#include <stdlib.h>
#include <string.h>

struct fg_known_report {
	const struct fg_stored_job *job;
	struct fg_report_id id;
	const char *text; /* the id as its rows have it; empty for rows without one */
	size_t length;
	bool whole_job; /* it stands for all of its job's rows, and `id.hash` is their sum */
	bool forgotten;
	struct fg_known_report *match;
};

/* Matching is one to one, so it goes in rounds, from the closest kind of pair to the loosest. */
enum closeness { SAME_ROWS, SAME_JOB, SAME_FILE, SAME_RUN, ANYWHERE };

static void make_key(struct fg_buf *key, const char *job, const char *id, size_t length)
{
	fg_buf_set(key, job);
	fg_buf_addc(key, '\n');
	fg_buf_add(key, id, length);
}

bool fg_report_set_has(struct fg_report_set *set, const char *job, const struct fg_field *id)
{
	if (!fg_map_count(&set->jobs))
		return false;
	make_key(&set->key, job, id->text, id->length);
	return fg_map_find(&set->reports, set->key.data, set->key.length) != FG_NONE;
}

static void add_to_set(struct fg_report_set *set, const struct fg_known_report *report)
{
	fg_map_adds(&set->jobs, report->job->key);
	make_key(&set->key, report->job->key, report->text, report->length);
	fg_map_add(&set->reports, set->key.data, set->key.length);
}

/* A job that is spread over several segments lists its reports in each. */
static bool is_first_mention(struct fg_duplicates *duplicates, const struct fg_known_report *report,
			     char side)
{
	struct fg_buf key = { 0 };

	make_key(&key, report->job->key, report->text, report->length);
	fg_buf_addf(&key, "%c%d", side, report->whole_job);
	bool first = fg_map_add_new(&duplicates->seen, key.data, key.length);

	fg_buf_release(&key);
	return first;
}

/* Rows of format 1 name no report, so such a job is identified by the hash of all its results. */
static struct fg_known_report as_whole_job(const struct fg_stored_job *job, struct fg_report_id id)
{
	id.hash = job->sum;
	return (struct fg_known_report){ .job = job, .id = id, .text = "", .whole_job = true };
}

static void add_incoming(struct fg_duplicates *duplicates, struct fg_known_report report)
{
	if (!is_first_mention(duplicates, &report, 'i'))
		return;
	fg_map_add(&duplicates->hashes, &report.id.hash, sizeof(report.id.hash));
	FG_PUSH(duplicates->incoming, report);
}

void fg_duplicates_add_incoming(struct fg_duplicates *duplicates, const struct fg_stored_job *job)
{
	struct fg_known_report report = { .job = job, .text = job->reports };
	struct fg_report_id id;

	for (; (report.length = fg_report_id_parse(report.text, &report.id));
	     report.text += report.length + 1)
		add_incoming(duplicates, report);
	if (fg_report_id_parse(job->reports, &id))
		add_incoming(duplicates, as_whole_job(job, id));
}

static bool is_of_former_run(const struct fg_duplicates *duplicates,
			     const struct fg_known_report *report)
{
	const char *run = strchr(report->job->key, '\t') + 1;

	return report->id.origin == FG_RUN_GUESSED &&
	       fg_map_find(duplicates->former_runs, run, strcspn(run, "\t")) != FG_NONE;
}

static void add_stored(struct fg_duplicates *duplicates, struct fg_known_report report,
		       bool forgotten)
{
	bool comes_again = fg_map_find(&duplicates->hashes, &report.id.hash,
				       sizeof(report.id.hash)) != FG_NONE;

	report.forgotten = forgotten;
	/* Its file was read again, in a way that no match by hash and time would recognise. */
	if (!forgotten && (report.whole_job || !comes_again) &&
	    is_of_former_run(duplicates, &report))
		add_to_set(&duplicates->replaced, &report);
	else if (comes_again && is_first_mention(duplicates, &report, 's'))
		FG_PUSH(duplicates->stored, report);
}

void fg_duplicates_add_stored(struct fg_duplicates *duplicates, const struct fg_stored_job *job,
			      bool forgotten)
{
	struct fg_known_report report = { .job = job, .text = job->reports };

	if (!duplicates->incoming.count)
		return;
	for (; (report.length = fg_report_id_parse(report.text, &report.id));
	     report.text += report.length + 1)
		add_stored(duplicates, report, forgotten);
	if (!*job->reports) {
		struct fg_report_id id = { .origin = fg_run_id_is_guessed(job->key) ? FG_RUN_GUESSED
										    : FG_RUN_GIVEN,
					   .dated = job->latest != FG_NO_TIME };

		add_stored(duplicates, as_whole_job(job, id), forgotten);
	}
}

static const char *cell_of(const struct fg_stored_job *job)
{
	return strrchr(job->key, '\t') + 1;
}

static bool is_same_attempt(const struct fg_stored_job *a, const struct fg_stored_job *b)
{
	return !strncmp(a->key, b->key, (size_t)(cell_of(a) - a->key));
}

/*
 * A job may not know the names that its service gives its workflow and its cell, as on GitHub. So
 * the report that it stored itself, and the one that was fetched, share only the run and attempt.
 */
static bool is_fetched_copy(const struct fg_known_report *fetched,
			    const struct fg_known_report *own)
{
	const char *a = strchr(fetched->job->key, '\t'), *b = strchr(own->job->key, '\t');

	return fetched->id.origin == FG_RUN_GIVEN && own->id.origin == FG_RUN_FROM_CI &&
	       !fetched->whole_job && !fg_equal(fetched->job->key, own->job->key) &&
	       !strncmp(a, b, (size_t)(cell_of(fetched->job) - a));
}

static bool is_same_file(const struct fg_report_id *a, const struct fg_report_id *b)
{
	return (a->written && a->written == b->written) || (a->tail && a->tail == b->tail);
}

static bool is_same_whole_job(const struct fg_known_report *incoming,
			      const struct fg_known_report *stored)
{
	bool guessed = incoming->id.origin == FG_RUN_GUESSED || stored->id.origin == FG_RUN_GUESSED;

	if (incoming->id.dated && stored->job->earliest != incoming->job->earliest)
		return false;
	return guessed || fg_equal(incoming->job->key, stored->job->key) ||
	       (is_same_attempt(incoming->job, stored->job) && !*cell_of(stored->job));
}

/*
 * Whether two reports with equal results are the same report, and not two jobs that did the same.
 */
static bool is_same_report(const struct fg_known_report *incoming,
			   const struct fg_known_report *stored)
{
	const struct fg_report_id *a = &incoming->id, *b = &stored->id;
	bool other_cell = *cell_of(incoming->job) && *cell_of(stored->job) &&
			  !fg_equal(cell_of(incoming->job), cell_of(stored->job));

	if (incoming->whole_job)
		return is_same_whole_job(incoming, stored);
	if (fg_equal(incoming->job->key, stored->job->key) || is_fetched_copy(incoming, stored) ||
	    is_fetched_copy(stored, incoming))
		return true;
	/* A guess at the cell may change as more reports arrive. */
	if (other_cell && a->rules == b->rules && !a->cell_guessed && !b->cell_guessed)
		return false;
	if (a->origin == FG_RUN_GUESSED || b->origin == FG_RUN_GUESSED)
		return a->origin == b->origin || !a->written || !b->written || is_same_file(a, b);
	if (is_same_attempt(incoming->job, stored->job))
		return true;
	/* Two named runs are two, and dated replays are marked already. CI may leave old files. */
	if (a->origin == b->origin && a->rules == b->rules &&
	    (a->dated || a->origin != FG_RUN_FROM_CI))
		return false;
	return a->dated || is_same_file(a, b);
}

static bool is_as_close(const struct fg_known_report *incoming,
			const struct fg_known_report *stored, enum closeness wanted)
{
	switch (wanted) {
	case SAME_ROWS:
		return fg_equal(incoming->job->key, stored->job->key) &&
		       incoming->length == stored->length &&
		       !memcmp(incoming->text, stored->text, incoming->length);
	case SAME_JOB:
		return fg_equal(incoming->job->key, stored->job->key);
	case SAME_FILE:
		return is_same_file(&incoming->id, &stored->id);
	case SAME_RUN:
		return is_same_attempt(incoming->job, stored->job);
	default:
		return true;
	}
}

/* Only reports with the same bucket key are compared, which avoids trying every pair. */
static void make_bucket_key(struct fg_buf *key, const struct fg_known_report *report,
			    enum closeness closeness)
{
	const char *job = report->job->key;
	const uint64_t file = report->id.written + report->id.tail;

	fg_buf_cut(key, 0);
	fg_buf_add(key, &report->id.hash, sizeof(report->id.hash));
	fg_buf_addc(key, report->whole_job ? 'w' : 'r');
	if (closeness == SAME_FILE)
		fg_buf_add(key, &file, sizeof(file));
	else if (closeness != ANYWHERE)
		fg_buf_add(key, job,
			   closeness == SAME_RUN ? (size_t)(cell_of(report->job) - job)
						 : strlen(job));
}

static void match_at(struct fg_duplicates *duplicates, enum closeness closeness)
{
	uint32_t *next = fg_alloc(duplicates->stored.count + 1, sizeof(*next));
	uint32_t *first = fg_alloc(duplicates->stored.count + 1, sizeof(*first));
	struct fg_map buckets = { 0 };
	struct fg_buf key = { 0 };

	for (uint32_t i = (uint32_t)duplicates->stored.count; i--;) {
		if (duplicates->stored.items[i].match)
			continue;
		uint32_t count = fg_map_count(&buckets);

		make_bucket_key(&key, &duplicates->stored.items[i], closeness);
		uint32_t bucket = fg_map_add(&buckets, key.data, key.length);

		next[i] = bucket == count ? FG_NONE : first[bucket];
		first[bucket] = i;
	}
	for (size_t i = 0; i < duplicates->incoming.count; i++) {
		struct fg_known_report *incoming = &duplicates->incoming.items[i];

		make_bucket_key(&key, incoming, closeness);
		uint32_t bucket =
			incoming->match ? FG_NONE : fg_map_find(&buckets, key.data, key.length);

		for (uint32_t *link = bucket == FG_NONE ? NULL : &first[bucket];
		     link && *link != FG_NONE; link = &next[*link]) {
			struct fg_known_report *stored = &duplicates->stored.items[*link];

			if (!is_as_close(incoming, stored, closeness) ||
			    !is_same_report(incoming, stored))
				continue;
			incoming->match = stored;
			stored->match = incoming;
			*link = next[*link];
			break;
		}
	}
	fg_buf_release(&key);
	fg_map_release(&buckets);
	free(first);
	free(next);
}

/* What the incoming reports say as a whole. The keys of the maps are those of jobs or runs. */
struct incoming_summary {
	struct fg_map runs_with_new_report; /* with a report that is nowhere in the store */
	struct fg_map matched_whole;	    /* jobs that matched a job with no reports */
	struct fg_map rewritten; /* guessed runs whose files were written again in place */
};

static uint32_t add_run(struct fg_map *runs, const struct fg_stored_job *job)
{
	return fg_map_add(runs, job->key, fg_run_key_length(job->key));
}

static bool has_run(const struct fg_map *runs, const struct fg_stored_job *job)
{
	return fg_map_find(runs, job->key, fg_run_key_length(job->key)) != FG_NONE;
}

/* Both runs were guessed, and only the time of the file tells the reports apart. */
static bool may_be_new_run(const struct fg_known_report *incoming)
{
	const struct fg_known_report *stored = incoming->match;

	return incoming->id.origin == FG_RUN_GUESSED && stored->id.origin == FG_RUN_GUESSED &&
	       !incoming->id.dated && !is_same_file(&incoming->id, &stored->id);
}

static void summarize_incoming(const struct fg_duplicates *duplicates,
			       struct incoming_summary *summary)
{
	for (size_t i = 0; i < duplicates->incoming.count; i++) {
		const struct fg_known_report *incoming = &duplicates->incoming.items[i];

		if (incoming->whole_job && incoming->match)
			fg_map_adds(&summary->matched_whole, incoming->job->key);
	}
	for (size_t i = 0; i < duplicates->incoming.count; i++) {
		const struct fg_known_report *incoming = &duplicates->incoming.items[i];

		if (incoming->whole_job ||
		    fg_map_finds(&summary->matched_whole, incoming->job->key) != FG_NONE)
			continue;
		if (!incoming->match)
			add_run(&summary->runs_with_new_report, incoming->job);
		else if (may_be_new_run(incoming) && fg_run_id_is_rewritten(incoming->job->key))
			add_run(&summary->rewritten, incoming->job);
	}
}

/*
 * Whether a report that matches a stored one is a new run all the same. If one run's files have a
 * new time, a new run wrote them. If those of many runs do, they were restored from a cache or
 * checked out. When we merge a store, we trust its own decision.
 */
static bool is_new_run(const struct fg_duplicates *duplicates,
		       const struct incoming_summary *summary,
		       const struct fg_known_report *incoming)
{
	if (incoming->whole_job || !may_be_new_run(incoming) || !incoming->id.written ||
	    fg_equal(incoming->job->key, incoming->match->job->key))
		return false;
	return duplicates->merging || has_run(&summary->runs_with_new_report, incoming->job) ||
	       (has_run(&summary->rewritten, incoming->job) &&
		fg_map_count(&summary->rewritten) == 1);
}

static int facts_known(const struct fg_stored_job *job)
{
	return (*cell_of(job) ? 1 : 0) | (*job->commit ? 2 : 0) | (*job->branch ? 4 : 0);
}

/*
 * Whether the incoming report should replace the stored one, because more is known about its job.
 */
static bool supersedes(const struct fg_duplicates *duplicates,
		       const struct incoming_summary *summary,
		       const struct fg_known_report *incoming)
{
	const struct fg_known_report *stored = incoming->match;
	int ours = facts_known(stored->job), theirs = facts_known(incoming->job);
	bool named =
		incoming->id.origin == FG_RUN_GIVEN || incoming->id.origin == FG_RUN_FROM_LAYOUT;
	bool same_job = fg_equal(incoming->job->key, stored->job->key);

	if (stored->forgotten || is_fetched_copy(stored, incoming))
		return false;
	if (is_fetched_copy(incoming, stored))
		return true;
	if (stored->id.origin == FG_RUN_GUESSED && (named || stored->whole_job))
		return true;
	if (is_of_former_run(duplicates, stored) && !(ours & ~theirs))
		return true;
	if (stored->id.origin == FG_RUN_GUESSED && incoming->id.cell_guessed && !same_job &&
	    (!*cell_of(stored->job) || (stored->id.cell_guessed && !duplicates->merging)))
		return true;
	if (same_job && *incoming->id.package && !*stored->id.package && !stored->whole_job &&
	    !(ours & ~theirs))
		return true;
	/* A late shard changes the id of a guessed run. */
	if (stored->id.origin == FG_RUN_GUESSED && !same_job &&
	    has_run(&summary->runs_with_new_report, incoming->job) &&
	    incoming->id.origin == FG_RUN_GUESSED)
		return true;
	if ((ours & ~theirs) || (duplicates->merging && ours == theirs))
		return false;
	if (same_job || !named)
		return incoming->id.rules != stored->id.rules &&
		       (same_job || incoming->id.origin == stored->id.origin);
	return true;
}

static void drop(struct fg_duplicates *duplicates, const struct fg_known_report *incoming)
{
	struct fg_known_report each = { .job = incoming->job, .text = incoming->job->reports };

	if (!incoming->whole_job) {
		add_to_set(&duplicates->dropped, incoming);
		return;
	}
	for (; (each.length = fg_report_id_parse(each.text, &each.id));
	     each.text += each.length + 1)
		add_to_set(&duplicates->dropped, &each);
}

static void count_duplicate(struct fg_duplicates *duplicates,
			    const struct fg_known_report *incoming)
{
	bool doubtful = !incoming->id.dated && incoming->id.origin == FG_RUN_GUESSED &&
			!is_same_file(&incoming->id, &incoming->match->id);

	if (!doubtful && fg_equal(incoming->job->key, incoming->match->job->key))
		return;
	if (doubtful ? !duplicates->doubtful : !duplicates->example)
		duplicates->example = incoming->match->job->key;
	duplicates->doubtful += doubtful;
	duplicates->elsewhere += !doubtful;
}

static void resolve_pair(struct fg_duplicates *duplicates, const struct incoming_summary *summary,
			 const struct fg_known_report *incoming)
{
	const struct fg_known_report *stored = incoming->match;
	bool same_job = fg_equal(incoming->job->key, stored->job->key);

	/*
	 * If the stored job was named and has no report ids, the rows are merged one by one
	 * instead.
	 */
	if (is_new_run(duplicates, summary, incoming) ||
	    (stored->whole_job && same_job && stored->id.origin != FG_RUN_GUESSED))
		return;
	if (!supersedes(duplicates, summary, incoming)) {
		/*
		 * Within one job the report is not dropped whole. Its rows are merged one by one,
		 * so that a test that has the same name in a further report still counts.
		 */
		if (!same_job || incoming->id.rules != stored->id.rules)
			drop(duplicates, incoming);
		count_duplicate(duplicates, incoming);
		return;
	}
	add_to_set(&duplicates->replaced, stored);
	duplicates->moved += !same_job;
}

void fg_duplicates_resolve(struct fg_duplicates *duplicates)
{
	struct incoming_summary summary = { 0 };

	if (!duplicates->stored.count)
		return;
	for (enum closeness closeness = SAME_ROWS; closeness <= ANYWHERE; closeness++)
		match_at(duplicates, closeness);
	summarize_incoming(duplicates, &summary);
	for (size_t i = 0; i < duplicates->incoming.count; i++)
		if (duplicates->incoming.items[i].match)
			resolve_pair(duplicates, &summary, &duplicates->incoming.items[i]);
	fg_map_release(&summary.runs_with_new_report);
	fg_map_release(&summary.matched_whole);
	fg_map_release(&summary.rewritten);
}

static void release_set(struct fg_report_set *set)
{
	fg_map_release(&set->jobs);
	fg_map_release(&set->reports);
	fg_buf_release(&set->key);
}

void fg_duplicates_release(struct fg_duplicates *duplicates)
{
	release_set(&duplicates->dropped);
	release_set(&duplicates->replaced);
	free(duplicates->incoming.items);
	free(duplicates->stored.items);
	fg_map_release(&duplicates->hashes);
	fg_map_release(&duplicates->seen);
}
