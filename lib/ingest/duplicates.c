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

/* Matching is one to one, so the likelier pairs are taken first. */
enum closeness { SAME_ROWS, SAME_JOB, SAME_FILE, SAME_RUN, ANYWHERE };

static void spell_key(struct fg_buf *key, const char *job, const char *id, size_t length)
{
	fg_buf_cut(key, 0);
	fg_buf_adds(key, job);
	fg_buf_addc(key, '\n');
	fg_buf_add(key, id, length);
}

bool fg_report_set_has(struct fg_report_set *set, const char *job, const struct fg_field *id)
{
	if (!fg_map_count(&set->jobs))
		return false;
	spell_key(&set->key, job, id->text, id->length);
	return fg_map_find(&set->reports, set->key.data, set->key.length) != FG_NONE;
}

static void add_to_set(struct fg_report_set *set, const struct fg_known_report *report)
{
	fg_map_adds(&set->jobs, report->job->key);
	spell_key(&set->key, report->job->key, report->text, report->length);
	fg_map_add(&set->reports, set->key.data, set->key.length);
}

/* A job that is spread over several segments lists its reports in each. */
static bool is_first_mention(struct fg_duplicates *copies, const struct fg_known_report *report,
			     char side)
{
	struct fg_buf key = { 0 };

	spell_key(&key, report->job->key, report->text, report->length);
	fg_buf_addf(&key, "%c%d", side, report->whole_job);
	bool first = fg_map_add_new(&copies->seen, key.data, key.length);

	fg_buf_release(&key);
	return first;
}

/* Rows of format 1 name no report. A job of those is known by its results as a whole. */
static struct fg_known_report as_whole_job(const struct fg_stored_job *job, struct fg_report_id id)
{
	id.hash = job->sum;
	return (struct fg_known_report){ .job = job, .id = id, .text = "", .whole_job = true };
}

static void add_incoming(struct fg_duplicates *copies, struct fg_known_report report)
{
	if (!is_first_mention(copies, &report, 'i'))
		return;
	fg_map_add(&copies->hashes, &report.id.hash, sizeof(report.id.hash));
	FG_PUSH(copies->incoming, report);
}

void fg_duplicates_add_incoming(struct fg_duplicates *copies, const struct fg_stored_job *job)
{
	struct fg_known_report report = { .job = job, .text = job->reports };
	struct fg_report_id id;

	for (; (report.length = fg_report_id_parse(report.text, &report.id));
	     report.text += report.length + 1)
		add_incoming(copies, report);
	if (fg_report_id_parse(job->reports, &id))
		add_incoming(copies, as_whole_job(job, id));
}

static void add_stored(struct fg_duplicates *copies, struct fg_known_report report, bool forgotten)
{
	report.forgotten = forgotten;
	if (fg_map_find(&copies->hashes, &report.id.hash, sizeof(report.id.hash)) != FG_NONE &&
	    is_first_mention(copies, &report, 's'))
		FG_PUSH(copies->stored, report);
}

void fg_duplicates_add_stored(struct fg_duplicates *copies, const struct fg_stored_job *job,
			      bool forgotten)
{
	struct fg_known_report report = { .job = job, .text = job->reports };

	if (!copies->incoming.count)
		return;
	for (; (report.length = fg_report_id_parse(report.text, &report.id));
	     report.text += report.length + 1)
		add_stored(copies, report, forgotten);
	if (!*job->reports) {
		struct fg_report_id id = { .origin = fg_run_id_is_guessed(job->key) ? FG_RUN_GUESSED
										    : FG_RUN_GIVEN,
					   .dated = job->latest != FG_NO_TIME };

		add_stored(copies, as_whole_job(job, id), forgotten);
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

static bool is_same_file(const struct fg_report_id *a, const struct fg_report_id *b)
{
	return (a->written && a->written == b->written) || (a->tail && a->tail == b->tail);
}

static bool is_same_whole_job(const struct fg_known_report *new, const struct fg_known_report *old)
{
	bool guessed = new->id.origin == FG_RUN_GUESSED || old->id.origin == FG_RUN_GUESSED;

	if (new->id.dated && old->job->earliest != new->job->earliest)
		return false;
	return guessed || fg_equal(new->job->key, old->job->key) ||
	       (is_same_attempt(new->job, old->job) && !*cell_of(old->job));
}

/* Whether two reports with the same content are one, and not two jobs that did the same. */
static bool is_same_report(const struct fg_known_report *new, const struct fg_known_report *old)
{
	const struct fg_report_id *a = &new->id, *b = &old->id;
	bool other_cell = *cell_of(new->job) && *cell_of(old->job) &&
			  !fg_equal(cell_of(new->job), cell_of(old->job));

	if (new->whole_job)
		return is_same_whole_job(new, old);
	if (fg_equal(new->job->key, old->job->key))
		return true;
	if (other_cell && a->rules == b->rules)
		return false;
	if (a->origin == FG_RUN_GUESSED || b->origin == FG_RUN_GUESSED)
		return a->origin == b->origin || !a->written || !b->written || is_same_file(a, b);
	if (is_same_attempt(new->job, old->job))
		return true;
	/* A CI job may be handed older reports by a cache; a person who names two runs means two.
	 */
	if (a->origin == b->origin && a->rules == b->rules && a->origin != FG_RUN_FROM_CI)
		return false;
	return a->dated || is_same_file(a, b);
}

static bool is_as_close(const struct fg_known_report *new, const struct fg_known_report *old,
			enum closeness wanted)
{
	switch (wanted) {
	case SAME_ROWS:
		return fg_equal(new->job->key, old->job->key) && new->length == old->length &&
		       !memcmp(new->text, old->text, new->length);
	case SAME_JOB:
		return fg_equal(new->job->key, old->job->key);
	case SAME_FILE:
		return is_same_file(&new->id, &old->id);
	case SAME_RUN:
		return is_same_attempt(new->job, old->job);
	default:
		return true;
	}
}

/* Reports that can match only if they have the same key are all that is compared. */
static void spell_bucket(struct fg_buf *key, const struct fg_known_report *report,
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

static void match_at(struct fg_duplicates *copies, enum closeness closeness)
{
	uint32_t *next = fg_alloc(copies->stored.count + 1, sizeof(*next));
	uint32_t *first = fg_alloc(copies->stored.count + 1, sizeof(*first));
	struct fg_map buckets = { 0 };
	struct fg_buf key = { 0 };

	for (uint32_t i = (uint32_t)copies->stored.count; i--;) {
		if (copies->stored.items[i].match)
			continue;
		uint32_t count = fg_map_count(&buckets);

		spell_bucket(&key, &copies->stored.items[i], closeness);
		uint32_t bucket = fg_map_add(&buckets, key.data, key.length);

		next[i] = bucket == count ? FG_NONE : first[bucket];
		first[bucket] = i;
	}
	for (size_t i = 0; i < copies->incoming.count; i++) {
		struct fg_known_report *new = &copies->incoming.items[i];

		spell_bucket(&key, new, closeness);
		uint32_t bucket =
			new->match ? FG_NONE : fg_map_find(&buckets, key.data, key.length);

		for (uint32_t *link = bucket == FG_NONE ? NULL : &first[bucket];
		     link && *link != FG_NONE; link = &next[*link]) {
			struct fg_known_report *old = &copies->stored.items[*link];

			if (!is_as_close(new, old, closeness) || !is_same_report(new, old))
				continue;
			new->match = old;
			old->match = new;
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
struct survey {
	struct fg_map fresh_runs;    /* with a report that is nowhere in the store */
	struct fg_map matched_whole; /* jobs that matched a job with no reports */
	struct fg_map rewritten;     /* guessed runs whose files were written again in place */
};

static uint32_t note_run(struct fg_map *runs, const struct fg_stored_job *job)
{
	return fg_map_add(runs, job->key, fg_run_key_length(job->key));
}

static bool has_run(const struct fg_map *runs, const struct fg_stored_job *job)
{
	return fg_map_find(runs, job->key, fg_run_key_length(job->key)) != FG_NONE;
}

/* Both runs were guessed, and only the time of the file tells the reports apart. */
static bool may_be_new_run(const struct fg_known_report *new)
{
	const struct fg_known_report *old = new->match;

	return new->id.origin == FG_RUN_GUESSED && old->id.origin == FG_RUN_GUESSED &&
	       !new->id.dated && !is_same_file(&new->id, &old->id);
}

static void take_survey(const struct fg_duplicates *copies, struct survey *survey)
{
	for (size_t i = 0; i < copies->incoming.count; i++) {
		const struct fg_known_report *new = &copies->incoming.items[i];

		if (new->whole_job &&new->match)
			fg_map_adds(&survey->matched_whole, new->job->key);
	}
	for (size_t i = 0; i < copies->incoming.count; i++) {
		const struct fg_known_report *new = &copies->incoming.items[i];

		if (new->whole_job ||
		    fg_map_finds(&survey->matched_whole, new->job->key) != FG_NONE)
			continue;
		if (!new->match)
			note_run(&survey->fresh_runs, new->job);
		else if (may_be_new_run(new) && fg_run_id_is_rewritten(new->job->key))
			note_run(&survey->rewritten, new->job);
	}
}

/*
 * One run's files with a new time were written by a new run. Those of many runs, all at once, were
 * restored from a cache or checked out. And a store has made up its mind about its own runs.
 */
static bool is_new_run(const struct fg_duplicates *copies, const struct survey *survey,
		       const struct fg_known_report *new)
{
	if (new->whole_job || !may_be_new_run(new) || !new->id.written ||
	    fg_equal(new->job->key, new->match->job->key))
		return false;
	return copies->joining || has_run(&survey->fresh_runs, new->job) ||
	       (has_run(&survey->rewritten, new->job) && fg_map_count(&survey->rewritten) == 1);
}

static int facts_known(const struct fg_stored_job *job)
{
	return (*cell_of(job) ? 1 : 0) | (*job->commit ? 2 : 0) | (*job->branch ? 4 : 0);
}

/* Whether the incoming report is the better account of the two. */
static bool supersedes(const struct fg_duplicates *copies, const struct survey *survey,
		       const struct fg_known_report *new)
{
	const struct fg_known_report *old = new->match;
	int ours = facts_known(old->job), theirs = facts_known(new->job);
	bool named = new->id.origin == FG_RUN_GIVEN || new->id.origin == FG_RUN_FROM_LAYOUT;
	bool same_job = fg_equal(new->job->key, old->job->key);

	if (old->forgotten)
		return false;
	if (old->id.origin == FG_RUN_GUESSED && (named || old->whole_job))
		return true;
	/* A late shard changes the id of a guessed run. */
	if (old->id.origin == FG_RUN_GUESSED && !same_job &&
	    has_run(&survey->fresh_runs, new->job) && new->id.origin == FG_RUN_GUESSED)
		return true;
	if ((ours & ~theirs) || (copies->joining && ours == theirs))
		return false;
	if (same_job || !named)
		return new->id.rules != old->id.rules &&
		       (same_job || new->id.origin == old->id.origin);
	return true;
}

static void drop(struct fg_duplicates *copies, const struct fg_known_report *new)
{
	struct fg_known_report each = { .job = new->job, .text = new->job->reports };

	if (!new->whole_job) {
		add_to_set(&copies->dropped, new);
		return;
	}
	for (; (each.length = fg_report_id_parse(each.text, &each.id));
	     each.text += each.length + 1)
		add_to_set(&copies->dropped, &each);
}

static void count_copy(struct fg_duplicates *copies, const struct fg_known_report *new)
{
	bool doubtful = !new->id.dated &&new->id.origin == FG_RUN_GUESSED &&
			!is_same_file(&new->id, &new->match->id);

	if (!doubtful && fg_equal(new->job->key, new->match->job->key))
		return;
	if (doubtful ? !copies->doubtful : !copies->example)
		copies->example = new->match->job->key;
	copies->doubtful += doubtful;
	copies->elsewhere += !doubtful;
}

static void decide(struct fg_duplicates *copies, const struct survey *survey,
		   const struct fg_known_report *new)
{
	const struct fg_known_report *old = new->match;
	bool same_job = fg_equal(new->job->key, old->job->key);

	/* Rows without a report in a job that was named merge with the new ones as any rows do. */
	if (is_new_run(copies, survey, new) ||
	    (old->whole_job && same_job && old->id.origin != FG_RUN_GUESSED))
		return;
	if (!supersedes(copies, survey, new)) {
		/* Within one job, rows merge, and a further report's namesakes must be told apart.
		 */
		if (!same_job || new->id.rules != old->id.rules)
			drop(copies, new);
		count_copy(copies, new);
		return;
	}
	add_to_set(&copies->replaced, old);
	copies->moved += !same_job;
}

void fg_duplicates_resolve(struct fg_duplicates *copies)
{
	struct survey survey = { 0 };

	if (!copies->stored.count)
		return;
	for (enum closeness closeness = SAME_ROWS; closeness <= ANYWHERE; closeness++)
		match_at(copies, closeness);
	take_survey(copies, &survey);
	for (size_t i = 0; i < copies->incoming.count; i++)
		if (copies->incoming.items[i].match)
			decide(copies, &survey, &copies->incoming.items[i]);
	fg_map_release(&survey.fresh_runs);
	fg_map_release(&survey.matched_whole);
	fg_map_release(&survey.rewritten);
}

static void release_set(struct fg_report_set *set)
{
	fg_map_release(&set->jobs);
	fg_map_release(&set->reports);
	fg_buf_release(&set->key);
}

void fg_duplicates_release(struct fg_duplicates *copies)
{
	release_set(&copies->dropped);
	release_set(&copies->replaced);
	free(copies->incoming.items);
	free(copies->stored.items);
	fg_map_release(&copies->hashes);
	fg_map_release(&copies->seen);
}
