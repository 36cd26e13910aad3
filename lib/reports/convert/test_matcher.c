#include "reports/convert/test_matcher.h"

#include "formats/registry.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
	SAME_DAY = 24 * 60 * 60, /* JUnit's times often lack their zone */
	/* The search gives up after so many steps for each test, and the report then counts. */
	STEPS_PER_TEST = 2000,
	FAILED = 1,
	RETRIED = 2,
	ANY_WORD = 0, /* as a last word: the bucket of all tests with that job and outcome */
};

struct fg_matchable_test {
	const char *id;
	const struct fg_test_outcomes *outcomes; /* set once it is added */
	uint64_t last_word, words;		 /* a hash, and a bit for each word's hash */
	fg_time time;
	size_t number; /* in the matcher's `taken_by` */
	bool failed, retried;
};

typedef FG_ARRAY(struct fg_matchable_test) test_list;

/* A row is a byte of flags, the id and a NUL. Skips have none, since formats differ on them. */
struct fg_test_outcomes fg_test_outcomes_of(const struct fg_results *report, uint64_t job)
{
	struct fg_test_outcomes outcomes = { .job = job,
					     .time = report->time,
					     .format = report->format };

	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported_result *result = &report->results.items[i];
		const char *id = fg_results_text(report, result->test);

		if (result->status == FG_SKIP)
			continue;
		fg_buf_addc(&outcomes.rows, (char)((fg_result_failed(result) ? FAILED : 0) |
						   (result->try > 1 ? RETRIED : 0)));
		fg_buf_add(&outcomes.rows, id, strlen(id) + 1);
	}
	return outcomes;
}

static bool is_in_word(char c)
{
	return isalnum((unsigned char)c) || (unsigned char)c >= 0x80;
}

/* Moves `*word` from a word of that length, or 0, to the next, and returns its length. */
static size_t next_word(const char **word, size_t length)
{
	for (*word += length; **word && !is_in_word(**word);)
		++*word;
	for (length = 0; is_in_word((*word)[length]);)
		length++;
	return length;
}

static bool has_word(const char *id, const char *word, size_t length)
{
	for (size_t size = 0; (size = next_word(&id, size));)
		if (size == length && !memcmp(id, word, length))
			return true;
	return false;
}

static bool has_words(const char *id, const char *word)
{
	for (size_t length = 0; (length = next_word(&word, length));)
		if (!has_word(id, word, length))
			return false;
	return true;
}

/* A format may leave out a test's file or class, but none of its own name. */
static bool is_short_for(const struct fg_matchable_test *part,
			 const struct fg_matchable_test *whole)
{
	const char *name = whole->id;

	if (part->words & ~whole->words)
		return false;
	for (const char *mark; (mark = strstr(name, "::"));)
		name = mark + 2;
	return has_words(whole->id, part->id) && has_words(part->id, name);
}

static struct fg_matchable_test test_called(const char *id, fg_time time)
{
	struct fg_matchable_test test = { .id = id, .time = time };

	for (size_t length = 0; (length = next_word(&id, length));) {
		test.last_word = fg_hash(0, id, length);
		test.words |= (uint64_t)1 << test.last_word % 64;
	}
	return test;
}

/* Each with the outcome of its last try, since some formats hide the others. */
static test_list tests_of(const struct fg_test_outcomes *outcomes)
{
	test_list tests = { 0 };
	struct fg_map ids = { 0 };
	FG_ARRAY(size_t) latest = { 0 };

	for (size_t at = 0; at < outcomes->rows.length;) {
		const char *row = outcomes->rows.data + at, *id = row + 1;
		uint32_t number = fg_map_adds(&ids, id);
		bool known = number < latest.count;

		if (!known)
			FG_PUSH(latest, 0);
		if (!known || !(*row & RETRIED)) {
			latest.items[number] = tests.count;
			FG_PUSH(tests, test_called(id, outcomes->time));
		}
		tests.items[latest.items[number]].failed = *row & FAILED;
		tests.items[latest.items[number]].retried = *row & RETRIED;
		at += strlen(id) + 2;
	}
	fg_map_release(&ids);
	free(latest.items);
	return tests;
}

static struct fg_test_bucket *bucket_of(struct fg_test_matcher *matcher,
					const struct fg_test_outcomes *outcomes,
					const struct fg_matchable_test *test)
{
	const uint64_t key[] = { outcomes->job, test->last_word, test->failed };
	uint32_t number = fg_map_add(&matcher->keys, key, sizeof(key));

	if (number == matcher->buckets.count)
		FG_PUSH(matcher->buckets, (struct fg_test_bucket){ 0 });
	return &matcher->buckets.items[number];
}

void fg_test_matcher_add(struct fg_test_matcher *matcher, const struct fg_test_outcomes *outcomes)
{
	test_list tests = tests_of(outcomes);

	for (size_t i = 0; i < tests.count; i++) {
		struct fg_matchable_test test = tests.items[i];
		struct fg_test_bucket *bucket = bucket_of(matcher, outcomes, &test);

		test.outcomes = outcomes;
		test.number = matcher->taken_by.count;
		FG_PUSH(matcher->taken_by, 0);
		FG_PUSH(bucket->tests, test);
		if (!matcher->loose)
			continue;
		test.last_word = ANY_WORD;
		bucket = bucket_of(matcher, outcomes, &test);
		FG_PUSH(bucket->tests, test);
	}
	free(tests.items);
}

static bool tests_match(const struct fg_matchable_test *a, const struct fg_matchable_test *b)
{
	if (a->time != FG_NO_TIME && b->time != FG_NO_TIME && llabs(a->time - b->time) > SAME_DAY)
		return false;
	if (a->last_word == ANY_WORD)
		return !(a->words & ~b->words) && has_words(b->id, a->id);
	return is_short_for(a, b) || is_short_for(b, a);
}

/* One report's search for partners. */
struct search {
	struct fg_test_matcher *matcher;
	const struct fg_test_outcomes *outcomes;
	unsigned format;
	size_t steps;
	FG_ARRAY(size_t) taken;
};

static bool take_match(struct search *search, const struct fg_matchable_test *test)
{
	struct fg_test_bucket *bucket = bucket_of(search->matcher, search->outcomes, test);

	for (size_t i = 0; i < bucket->tests.count && search->steps; i++, search->steps--) {
		const struct fg_matchable_test *other = &bucket->tests.items[bucket->next];
		unsigned *taken_by = &search->matcher->taken_by.items[other->number];

		bucket->next = (bucket->next + 1) % bucket->tests.count;
		if (!(*taken_by & search->format) && tests_match(test, other)) {
			*taken_by |= search->format;
			FG_PUSH(search->taken, other->number);
			if (test->retried)
				FG_PUSH(search->matcher->retried,
					(struct fg_retried_match){ test->id, other->id,
								   other->outcomes });
			return true;
		}
	}
	return false;
}

/* The test's own name without its parameters: "adds" for "cart::adds[n=1]" and "adds(n:)". */
static void set_stem(struct fg_buf *stem, const char *id)
{
	for (const char *mark; (mark = strstr(id, "::")) && mark < id + strcspn(id, "[");)
		id = mark + 2;
	fg_buf_cut(stem, 0);
	fg_buf_add(stem, id, strcspn(id, "[("));
}

/*
 * Matches the tests that are left by their stems. The other format may have one entry for all of a
 * test's parameters or devices, so those that follow one with a partner need none of their own.
 */
static void match_by_stem(struct search *search, const test_list *tests, bool *matched)
{
	struct fg_map found = { 0 };
	struct fg_buf stem = { 0 };

	for (int failed = 1; failed >= 0; failed--)
		for (size_t i = 0; i < tests->count; i++) {
			const struct fg_matchable_test *test = &tests->items[i];
			size_t length = strcspn(test->id, "[");

			if (test->failed != failed)
				continue;
			set_stem(&stem, test->id);
			struct fg_matchable_test loose = test_called(stem.data, test->time);

			loose.last_word = ANY_WORD;
			loose.failed = test->failed;
			matched[i] = matched[i] || (loose.words && take_match(search, &loose)) ||
				     fg_map_find(&found, test->id, length) != FG_NONE;
			if (matched[i] && test->id[length])
				fg_map_add(&found, test->id, length);
		}
	fg_buf_release(&stem);
	fg_map_release(&found);
}

enum fg_report_similarity fg_test_matcher_compare(struct fg_test_matcher *matcher,
						  const struct fg_test_outcomes *outcomes)
{
	test_list tests = tests_of(outcomes);
	struct search search = { .matcher = matcher,
				 .outcomes = outcomes,
				 .format = 1U << outcomes->format,
				 .steps = tests.count * STEPS_PER_TEST };
	bool *matched = fg_alloc(tests.count, sizeof(*matched)), own_failure = false;
	size_t count = 0;

	matcher->retried.count = 0;
	for (size_t i = 0; i < tests.count; i++)
		matched[i] = take_match(&search, &tests.items[i]);
	if (fg_formats_has_own_parameters(outcomes->format))
		match_by_stem(&search, &tests, matched);
	for (size_t i = 0; i < tests.count; i++) {
		count += matched[i];
		own_failure |= !matched[i] && tests.items[i].failed;
	}
	bool alike = count && count * 2 >= tests.count;
	bool repeat = alike && !own_failure && count * 10 >= tests.count * 9;

	for (size_t i = 0; !repeat && i < search.taken.count; i++)
		matcher->taken_by.items[search.taken.items[i]] &= ~search.format;
	free(search.taken.items);
	free(matched);
	free(tests.items);
	return repeat ? FG_REPORT_SAME : alike ? FG_REPORT_PARTLY_SAME : FG_REPORT_DISTINCT;
}

void fg_test_matcher_release(struct fg_test_matcher *matcher)
{
	for (size_t i = 0; i < matcher->buckets.count; i++)
		free(matcher->buckets.items[i].tests.items);
	free(matcher->buckets.items);
	free(matcher->taken_by.items);
	free(matcher->retried.items);
	fg_map_release(&matcher->keys);
}
