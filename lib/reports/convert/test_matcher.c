#include "reports/convert/test_matcher.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
	SAME_DAY = 24 * 60 * 60, /* JUnit's times often lack their zone */
	/* The search gives up after so many steps for each test, and the report then counts. */
	STEPS_PER_TEST = 2000,
	FAILED = 1,
	RETRIED = 2,
};

struct fg_matchable_test {
	const char *id;
	uint64_t last_word, words; /* a hash, and a bit for each word's hash */
	fg_time time;
	unsigned taken_by; /* a bit for each format */
	bool failed;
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
		struct fg_test_bucket *bucket = bucket_of(matcher, outcomes, &tests.items[i]);

		FG_PUSH(bucket->tests, tests.items[i]);
	}
	free(tests.items);
}

static bool tests_match(const struct fg_matchable_test *a, const struct fg_matchable_test *b)
{
	if (a->time != FG_NO_TIME && b->time != FG_NO_TIME && llabs(a->time - b->time) > SAME_DAY)
		return false;
	return is_short_for(a, b) || is_short_for(b, a);
}

static struct fg_matchable_test *find_match(struct fg_test_bucket *bucket,
					    const struct fg_matchable_test *test, unsigned format,
					    size_t *steps)
{
	for (size_t i = 0; i < bucket->tests.count && *steps; i++, --*steps) {
		struct fg_matchable_test *other = &bucket->tests.items[bucket->next];

		bucket->next = (bucket->next + 1) % bucket->tests.count;
		if (!(other->taken_by & format) && tests_match(test, other))
			return other;
	}
	return NULL;
}

enum fg_report_similarity fg_test_matcher_compare(struct fg_test_matcher *matcher,
						  const struct fg_test_outcomes *outcomes)
{
	test_list tests = tests_of(outcomes);
	FG_ARRAY(unsigned *) taken = { 0 };
	size_t steps = tests.count * STEPS_PER_TEST;
	unsigned format = 1U << outcomes->format;
	bool own_failure = false;

	for (size_t i = 0; i < tests.count; i++) {
		const struct fg_matchable_test *test = &tests.items[i];
		struct fg_matchable_test *match =
			find_match(bucket_of(matcher, outcomes, test), test, format, &steps);

		own_failure |= !match && test->failed;
		if (match) {
			match->taken_by |= format;
			FG_PUSH(taken, &match->taken_by);
		}
	}
	bool alike = taken.count && taken.count * 2 >= tests.count;
	bool repeat = alike && !own_failure && taken.count * 10 >= tests.count * 9;

	for (size_t i = 0; !repeat && i < taken.count; i++)
		*taken.items[i] &= ~format;
	free(taken.items);
	free(tests.items);
	return repeat ? FG_REPORT_SAME : alike ? FG_REPORT_PARTLY_SAME : FG_REPORT_DISTINCT;
}

void fg_test_matcher_release(struct fg_test_matcher *matcher)
{
	for (size_t i = 0; i < matcher->buckets.count; i++)
		free(matcher->buckets.items[i].tests.items);
	free(matcher->buckets.items);
	fg_map_release(&matcher->keys);
}
