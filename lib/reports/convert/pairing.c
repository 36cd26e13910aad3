#include "reports/convert/pairing.h"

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

struct fg_offered {
	const char *id;
	uint64_t last_word, words; /* a hash, and a bit for each word's hash */
	fg_time time;
	unsigned taken_by; /* a bit for each format */
	bool failed;
};

typedef FG_ARRAY(struct fg_offered) test_list;

/* A row is a byte of flags, the id and a NUL. Skips have none, since formats differ on them. */
struct fg_roll fg_roll_of(const struct fg_results *report, uint64_t job)
{
	struct fg_roll roll = { .job = job, .time = report->time, .format = report->format };

	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported *result = &report->results.items[i];
		const char *id = fg_results_text(report, result->test);

		if (result->status == FG_SKIP)
			continue;
		fg_buf_addc(&roll.rows, (char)((fg_result_failed(result) ? FAILED : 0) |
					       (result->try > 1 ? RETRIED : 0)));
		fg_buf_add(&roll.rows, id, strlen(id) + 1);
	}
	return roll;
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
static bool abridges(const struct fg_offered *part, const struct fg_offered *whole)
{
	const char *name = whole->id;

	if (part->words & ~whole->words)
		return false;
	for (const char *mark; (mark = strstr(name, "::"));)
		name = mark + 2;
	return has_words(whole->id, part->id) && has_words(part->id, name);
}

static struct fg_offered test_called(const char *id, fg_time time)
{
	struct fg_offered test = { .id = id, .time = time };

	for (size_t length = 0; (length = next_word(&id, length));) {
		test.last_word = fg_hash(0, id, length);
		test.words |= (uint64_t)1 << test.last_word % 64;
	}
	return test;
}

/* Each with the outcome of its last try, since some formats hide the others. */
static test_list tests_of(const struct fg_roll *roll)
{
	test_list tests = { 0 };
	struct fg_map ids = { 0 };
	FG_ARRAY(size_t) latest = { 0 };

	for (size_t at = 0; at < roll->rows.length;) {
		const char *row = roll->rows.data + at, *id = row + 1;
		uint32_t number = fg_map_adds(&ids, id);
		bool known = number < latest.count;

		if (!known)
			FG_PUSH(latest, 0);
		if (!known || !(*row & RETRIED)) {
			latest.items[number] = tests.count;
			FG_PUSH(tests, test_called(id, roll->time));
		}
		tests.items[latest.items[number]].failed = *row & FAILED;
		at += strlen(id) + 2;
	}
	fg_map_release(&ids);
	free(latest.items);
	return tests;
}

static struct fg_namesakes *namesakes_of(struct fg_pairing *pairing, const struct fg_roll *roll,
					 const struct fg_offered *test)
{
	const uint64_t key[] = { roll->job, test->last_word, test->failed };
	uint32_t number = fg_map_add(&pairing->keys, key, sizeof(key));

	if (number == pairing->namesakes.count)
		FG_PUSH(pairing->namesakes, (struct fg_namesakes){ 0 });
	return &pairing->namesakes.items[number];
}

void fg_pairing_offer(struct fg_pairing *pairing, const struct fg_roll *roll)
{
	test_list tests = tests_of(roll);

	for (size_t i = 0; i < tests.count; i++) {
		struct fg_namesakes *namesakes = namesakes_of(pairing, roll, &tests.items[i]);

		FG_PUSH(namesakes->tests, tests.items[i]);
	}
	free(tests.items);
}

static bool are_partners(const struct fg_offered *a, const struct fg_offered *b)
{
	if (a->time != FG_NO_TIME && b->time != FG_NO_TIME && llabs(a->time - b->time) > SAME_DAY)
		return false;
	return abridges(a, b) || abridges(b, a);
}

static struct fg_offered *partner_among(struct fg_namesakes *namesakes,
					const struct fg_offered *test, unsigned format,
					size_t *steps)
{
	for (size_t i = 0; i < namesakes->tests.count && *steps; i++, --*steps) {
		struct fg_offered *other = &namesakes->tests.items[namesakes->next];

		namesakes->next = (namesakes->next + 1) % namesakes->tests.count;
		if (!(other->taken_by & format) && are_partners(test, other))
			return other;
	}
	return NULL;
}

enum fg_likeness fg_pairing_try(struct fg_pairing *pairing, const struct fg_roll *roll)
{
	test_list tests = tests_of(roll);
	FG_ARRAY(unsigned *) taken = { 0 };
	size_t steps = tests.count * STEPS_PER_TEST;
	unsigned format = 1U << roll->format;
	bool own_failure = false;

	for (size_t i = 0; i < tests.count; i++) {
		const struct fg_offered *test = &tests.items[i];
		struct fg_offered *partner =
			partner_among(namesakes_of(pairing, roll, test), test, format, &steps);

		own_failure |= !partner && test->failed;
		if (partner) {
			partner->taken_by |= format;
			FG_PUSH(taken, &partner->taken_by);
		}
	}
	bool alike = taken.count && taken.count * 2 >= tests.count;
	bool repeat = alike && !own_failure && taken.count * 10 >= tests.count * 9;

	for (size_t i = 0; !repeat && i < taken.count; i++)
		*taken.items[i] &= ~format;
	free(taken.items);
	free(tests.items);
	return repeat ? FG_REPEAT : alike ? FG_ALIKE : FG_DISTINCT;
}

void fg_pairing_release(struct fg_pairing *pairing)
{
	for (size_t i = 0; i < pairing->namesakes.count; i++)
		free(pairing->namesakes.items[i].tests.items);
	free(pairing->namesakes.items);
	fg_map_release(&pairing->keys);
}
