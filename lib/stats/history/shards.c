#include "stats/history/shards.h"

#include "base/text.h"
#include "stats/history/pack.h"

#include <stdlib.h>
#include <string.h>

enum {
	MOST_WORDS = 16,  /* of a name that are tried */
	SAMPLED_RUNS = 8, /* for each set of siblings, spread over the window */
	/* Every shard may run the same few tests, such as Playwright's setup projects. */
	TESTS_PER_SHARED = 4,
};

/* A pattern is a name with one of these bytes in place of some words. */
enum mark { INDEX = 1, INDEX_AND_TOTAL, TOTAL_AND_INDEX, NOT_A_SHARD };

typedef FG_ARRAY(uint32_t) numbers;

/* The names that fit one pattern. */
struct siblings {
	uint32_t name;	      /* one of them */
	struct fg_shard word; /* in that name */
	uint32_t members;
	long lowest, highest; /* of their numbers; the lowest is -1 if one has none */
	numbers jobs;	      /* with reports, by rank */
	bool spelt_as_shard;
	bool in_one_run; /* two of them ran side by side */
	uint32_t last_run, last_name;
};

struct search {
	struct fg_history *history;
	struct fg_map patterns;
	FG_ARRAY(struct siblings) siblings; /* by pattern */
	numbers *patterns_of;		    /* by name */
	bool *sampled;			    /* by job */
	numbers *tests_of;		    /* by job, if it is sampled */
	uint32_t test;			    /* the one that is being added to those */
	struct sighting {
		uint32_t pattern, run; /* the former from 1 */
		uint32_t name, earlier_name;
	} * seen; /* by test */
};

static char *pattern_of(const char *name, struct fg_shard part, enum mark mark)
{
	return fg_format("%.*s%c%s", (int)part.start, name, mark, name + part.end);
}

static uint32_t find_pattern(const struct fg_map *patterns, const char *name, struct fg_shard part,
			     enum mark mark)
{
	char *pattern = pattern_of(name, part, mark);
	uint32_t number = fg_map_finds(patterns, pattern);

	free(pattern);
	return number;
}

static uint32_t add_pattern(struct fg_map *patterns, const char *name, struct fg_shard part,
			    enum mark mark)
{
	char *pattern = pattern_of(name, part, mark);
	uint32_t number = fg_map_adds(patterns, pattern);

	free(pattern);
	return number;
}

struct words {
	struct fg_shard items[MOST_WORDS];
	size_t count;
	size_t spelt; /* the one that is spelt as a shard, or MOST_WORDS */
};

static struct words words_of(const char *name)
{
	struct words words = { .spelt = MOST_WORDS };
	struct fg_shard word = { 0 }, spelt;
	bool has_spelt = fg_shard_in_name(name, &spelt);

	while (words.count < MOST_WORDS && fg_shard_next_word(name, &word)) {
		if (has_spelt && word.end > spelt.start) {
			has_spelt = false;
			word = spelt;
			words.spelt = words.count;
		}
		words.items[words.count++] = word;
	}
	return words;
}

static void add_sibling(struct search *search, uint32_t name, struct fg_shard word, bool spelt)
{
	uint32_t number = add_pattern(&search->patterns,
				      fg_map_key(&search->history->job_names, name), word, INDEX);

	if (number == search->siblings.count)
		FG_PUSH(search->siblings,
			(struct siblings){ name, word, .lowest = word.index, .last_run = FG_NONE });
	struct siblings *siblings = &search->siblings.items[number];

	siblings->members++;
	siblings->lowest = FG_MIN(siblings->lowest, word.index);
	siblings->highest = FG_MAX(siblings->highest, word.index);
	siblings->spelt_as_shard |= spelt;
	FG_PUSH(search->patterns_of[name], number);
}

/* Of a name's attempts in one run only the first is listed. Rows from a log name only failures. */
static void add_jobs(struct search *search)
{
	const struct fg_history *history = search->history;

	for (size_t rank = 0; rank < history->ranked_jobs.count && search->siblings.items; rank++) {
		const struct fg_job *job = fg_history_ranked_job(history, rank);
		const numbers *patterns = &search->patterns_of[job->name];

		for (size_t i = 0; i < patterns->count && job->run >= history->first_run; i++) {
			struct siblings *siblings = &search->siblings.items[patterns->items[i]];
			bool same_run = siblings->last_run == job->run;

			if (siblings->members < 2 || (same_run && siblings->last_name == job->name))
				continue;
			siblings->in_one_run |= same_run;
			siblings->last_run = job->run;
			siblings->last_name = job->name;
			if (job->has_non_failure && job->attempt == 1)
				FG_PUSH(siblings->jobs, history->ranked_jobs.items[rank]);
		}
	}
}

static size_t end_of_run(const struct fg_history *history, const numbers *jobs, size_t start)
{
	const struct fg_job *all = history->jobs.items;
	size_t end = start;

	while (end < jobs->count && all[jobs->items[end]].run == all[jobs->items[start]].run)
		end++;
	return end;
}

/* Keeps the jobs of a few runs that have several, among them the first run and the last. */
static void sample_runs(struct search *search, numbers *jobs)
{
	numbers starts = { 0 }, kept = { 0 };

	for (size_t at = 0, end; at < jobs->count; at = end)
		if ((end = end_of_run(search->history, jobs, at)) > at + 1)
			FG_PUSH(starts, (uint32_t)at);
	size_t count = FG_MIN(starts.count, (size_t)SAMPLED_RUNS);

	for (size_t i = 0; i < count; i++) {
		size_t at = starts.items[i ? i * (starts.count - 1) / (count - 1) : 0];

		for (size_t end = end_of_run(search->history, jobs, at); at < end; at++) {
			search->sampled[jobs->items[at]] = true;
			FG_PUSH(kept, jobs->items[at]);
		}
	}
	free(starts.items);
	free(jobs->items);
	*jobs = kept;
}

/* Some runners list the tests of other shards as skipped. */
static void list_test(void *context, struct fg_result result)
{
	struct search *search = context;
	numbers *tests = &search->tests_of[result.job];

	if (result.status != FG_SKIP && !result.isolated &&
	    (!tests->count || tests->items[tests->count - 1] != search->test))
		FG_PUSH(*tests, search->test);
}

static void list_tests(struct search *search)
{
	const struct fg_history *history = search->history;

	if (!memchr(search->sampled, true, history->jobs.count))
		return;
	struct fg_job_filter sampled = fg_job_filter_new(history, search->sampled);

	for (search->test = 0; search->test < history->tests.count; search->test++)
		fg_test_visit_jobs(&history->tests.items[search->test], &sampled, list_test,
				   search);
	fg_job_filter_release(&sampled);
}

struct evidence {
	long disjoint_runs, overlapping_runs;
	bool shares_tests, tests_move;
};

/* Notes where a test ran, and returns whether a sibling had it in the same run. */
static bool note_test(struct sighting *seen, uint32_t pattern, const struct fg_job *job)
{
	bool known = seen->pattern == pattern + 1, shared = known && seen->run == job->run;

	*seen = (struct sighting){ pattern + 1, job->run, shared ? FG_NONE : job->name,
				   known && !shared ? seen->name : FG_NONE };
	return shared;
}

/* A test has moved only if the job that used to have it is in this run, and is without it. */
static bool any_test_moved(const struct search *search, const uint32_t *jobs, size_t count)
{
	struct fg_map names = { 0 };
	bool moved = false;

	for (size_t i = 0; i < count; i++)
		fg_map_add(&names, &search->history->jobs.items[jobs[i]].name, sizeof(uint32_t));
	for (size_t i = 0; i < count; i++)
		for (size_t k = 0; k < search->tests_of[jobs[i]].count && !moved; k++) {
			struct sighting seen = search->seen[search->tests_of[jobs[i]].items[k]];

			moved = seen.earlier_name != seen.name &&
				fg_map_find(&names, &seen.earlier_name, sizeof(uint32_t)) !=
					FG_NONE;
		}
	fg_map_release(&names);
	return moved;
}

static struct evidence compare_tests(struct search *search, uint32_t pattern)
{
	const numbers *jobs = &search->siblings.items[pattern].jobs;
	struct evidence evidence = { 0 };

	for (size_t start = 0, end; start < jobs->count; start = end) {
		size_t all = 0, most = 0, shared = 0;

		end = end_of_run(search->history, jobs, start);
		for (size_t at = start; at < end; at++) {
			const numbers *tests = &search->tests_of[jobs->items[at]];

			all += tests->count;
			most = FG_MAX(most, tests->count);
			for (size_t i = 0; i < tests->count; i++)
				shared += note_test(&search->seen[tests->items[i]], pattern,
						    &search->history->jobs.items[jobs->items[at]]);
		}
		if (shared * TESTS_PER_SHARED > all - most) {
			evidence.overlapping_runs++;
		} else if (all > most) {
			evidence.disjoint_runs++;
			evidence.tests_move |=
				any_test_moved(search, jobs->items + start, end - start);
		}
		evidence.shares_tests |= shared > 0;
	}
	return evidence;
}

static struct fg_shard both(struct fg_shard index, struct fg_shard total)
{
	return (struct fg_shard){ FG_MIN(index.start, total.start), FG_MAX(index.end, total.end),
				  index.index, total.index };
}

/*
 * In "test (linux, 3, 8)" the 8 is the count, and will change with it. It is not if it takes
 * several values in one run, as a version of Java would.
 */
static void add_total(struct search *search, const struct siblings *siblings)
{
	const char *name = fg_map_key(&search->history->job_names, siblings->name);
	struct words words = words_of(name);
	size_t at = 0;

	while (words.items[at].end != siblings->word.end)
		at++;
	for (size_t i = at ? at - 1 : 0; i <= at + 1 && i < words.count; i++) {
		struct fg_shard total = words.items[i];
		uint32_t other = find_pattern(&search->patterns, name, total, INDEX);

		if (i != at && total.index == siblings->highest + !siblings->lowest &&
		    !search->siblings.items[other].in_one_run)
			add_pattern(&search->history->shard_patterns, name,
				    both(siblings->word, total),
				    i > at ? INDEX_AND_TOTAL : TOTAL_AND_INDEX);
	}
}

/* Returns whether tests move between them. */
static bool decide(struct search *search, uint32_t pattern)
{
	const struct siblings *siblings = &search->siblings.items[pattern];
	const char *name = fg_map_key(&search->history->job_names, siblings->name);
	struct evidence evidence = compare_tests(search, pattern);
	bool numbered = siblings->lowest == 0 || siblings->lowest == 1;

	if (evidence.overlapping_runs && evidence.overlapping_runs >= evidence.disjoint_runs) {
		if (siblings->spelt_as_shard)
			add_pattern(&search->history->shard_patterns, name, siblings->word,
				    NOT_A_SHARD);
		return false;
	}
	/* Where only red jobs have reports, a full set from "1, 4" to "4, 4" still says enough. */
	if (numbered && !evidence.disjoint_runs && siblings->in_one_run && !siblings->word.total &&
	    siblings->members == siblings->highest + !siblings->lowest)
		add_total(search, siblings);
	if (!siblings->spelt_as_shard && !evidence.tests_move &&
	    !(numbered && evidence.disjoint_runs && !evidence.shares_tests))
		return false;
	add_pattern(&search->history->shard_patterns, name, siblings->word, INDEX);
	if (numbered && siblings->members > 1 && !siblings->word.total)
		add_total(search, siblings);
	return evidence.tests_move;
}

bool fg_shards_find(const struct fg_history *history, const char *name, struct fg_shard *shard)
{
	const struct fg_map *patterns = &history->shard_patterns;
	struct words words = words_of(name);

	for (size_t i = 0; i < 2 * words.count && fg_map_count(patterns); i++) {
		size_t at = i / 2, other = i % 2 ? at - 1 : at + 1;

		if (other >= words.count || words.items[at].index < 0 ||
		    words.items[at].index > words.items[other].index)
			continue;
		*shard = both(words.items[at], words.items[other]);
		if (find_pattern(patterns, name, *shard,
				 i % 2 ? TOTAL_AND_INDEX : INDEX_AND_TOTAL) != FG_NONE)
			return true;
	}
	if (words.spelt < words.count) {
		*shard = words.items[words.spelt];
		if (find_pattern(patterns, name, *shard, NOT_A_SHARD) == FG_NONE)
			return true;
	}
	for (size_t i = words.count; i-- && fg_map_count(patterns);) {
		*shard = words.items[i];
		if (find_pattern(patterns, name, *shard, INDEX) != FG_NONE)
			return true;
	}
	return false;
}

uint32_t fg_shards_cell_of(const struct fg_history *history, const char *name)
{
	struct fg_shard shard;
	char *cell = fg_shards_find(history, name, &shard) ? fg_name_without(name, &shard) : NULL;
	uint32_t number = fg_map_finds(&history->cell_names, cell ? cell : name);

	free(cell);
	return number;
}

static void find_patterns(struct search *search)
{
	struct fg_history *history = search->history;

	for (uint32_t name = 0; name < fg_map_count(&history->job_names); name++) {
		struct words words = words_of(fg_map_key(&history->job_names, name));

		for (size_t i = 0; i < words.count; i++)
			add_sibling(search, name, words.items[i], i == words.spelt);
	}
	add_jobs(search);
	for (size_t i = 0; i < search->siblings.count; i++)
		sample_runs(search, &search->siblings.items[i].jobs);
	list_tests(search);
	bool *tests_move = fg_alloc(search->siblings.count, sizeof(*tests_move));

	for (uint32_t i = 0; i < search->siblings.count; i++)
		tests_move[i] = decide(search, i);
	for (uint32_t name = 0; name < fg_map_count(&history->job_names); name++)
		for (size_t i = 0; i < search->patterns_of[name].count; i++)
			history->names[name].tests_move |=
				tests_move[search->patterns_of[name].items[i]];
	free(tests_move);
}

static void release_search(struct search *search)
{
	for (uint32_t i = 0; i < fg_map_count(&search->history->job_names); i++)
		free(search->patterns_of[i].items);
	for (size_t i = 0; i < search->history->jobs.count; i++)
		free(search->tests_of[i].items);
	for (size_t i = 0; i < search->siblings.count; i++)
		free(search->siblings.items[i].jobs.items);
	fg_map_release(&search->patterns);
	free(search->siblings.items);
	free(search->patterns_of);
	free(search->sampled);
	free(search->tests_of);
	free(search->seen);
}

void fg_shards_join(struct fg_history *history)
{
	uint32_t count = fg_map_count(&history->job_names);
	struct search search = { history, .patterns_of = fg_alloc(count, sizeof(numbers)),
				 .sampled = fg_alloc(history->jobs.count, sizeof(bool)),
				 .tests_of = fg_alloc(history->jobs.count, sizeof(numbers)),
				 .seen = fg_alloc(history->tests.count, sizeof(struct sighting)) };

	history->names = fg_alloc(count, sizeof(*history->names));
	find_patterns(&search);
	release_search(&search);
	for (uint32_t i = 0; i < count; i++) {
		struct fg_job_name *name = &history->names[i];
		const char *text = fg_map_key(&history->job_names, i);

		name->is_shard = fg_shards_find(history, text, &name->shard);
		if (!name->is_shard)
			name->shard = (struct fg_shard){ .index = -1 };
		char *cell = name->is_shard ? fg_name_without(text, &name->shard) : NULL;

		name->cell = fg_map_adds(&history->cell_names, cell ? cell : text);
		history->has_shards |= name->is_shard;
		free(cell);
	}
	for (size_t i = 0; i < history->jobs.count; i++)
		history->jobs.items[i].cell = history->names[history->jobs.items[i].name].cell;
}
