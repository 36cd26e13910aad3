/*
 * Packs only some jobs of a history. They are numbered afresh, those of one name together, so that
 * a test's passes make long stretches whichever cells run it. The results are encoded one test at a
 * time, and so never all held twice.
 */
#include "stats/history/pack_bytes.h"

#include "stats/history/failure_modes.h"
#include "stats/history/packages.h"

#include <stdlib.h>

enum { WORD_BITS = 64 };

struct link {
	struct fg_result result;
	uint32_t next; /* in `links`, or FG_NONE */
};

struct copy {
	const struct fg_history *from;
	struct fg_history to;
	uint32_t *job_numbers;	   /* in `to`, by the number in `from` */
	uint32_t *mode_numbers;	   /* the same plus one, or 0 until it is needed */
	uint32_t *package_numbers; /* in `to`, or 0 until it is needed */

	/* The current test's results: a list for each job of `to`, and a bit if it has one. */
	FG_ARRAY(struct link) links;
	uint32_t *lists;
	uint64_t *has_list;
	struct fg_test sorted;
};

struct job_order {
	uint32_t name, rank, number;
};

static int compare_orders(const void *left, const void *right)
{
	const struct job_order *a = left, *b = right;

	if (a->name != b->name)
		return FG_COMPARE(a->name, b->name);
	return a->rank != b->rank ? FG_COMPARE(a->rank, b->rank) : FG_COMPARE(a->number, b->number);
}

static void copy_jobs(struct copy *copy, const bool *kept)
{
	const struct fg_job *jobs = copy->from->jobs.items;
	FG_ARRAY(struct job_order) order = { 0 };

	for (uint32_t i = 0; i < copy->from->jobs.count; i++)
		if (kept[i])
			FG_PUSH(order, (struct job_order){ jobs[i].name, jobs[i].rank, i });
	FG_SORT(order, compare_orders);
	for (uint32_t i = 0; i < order.count; i++) {
		copy->job_numbers[order.items[i].number] = i;
		FG_PUSH(copy->to.jobs, jobs[order.items[i].number]);
	}
	free(order.items);
}

static uint32_t copy_package(struct copy *copy, uint32_t number)
{
	if (number && !copy->package_numbers[number])
		copy->package_numbers[number] = fg_history_add_package(
			&copy->to, fg_map_key(&copy->from->packages, number - 1));
	return copy->package_numbers[number];
}

/* The message gives way to the hash of its numbers. */
static uint32_t copy_mode(struct copy *copy, uint32_t number, uint32_t test)
{
	if (copy->mode_numbers[number])
		return copy->mode_numbers[number] - 1;
	struct fg_failure_mode mode = copy->from->failure_modes.items[number];
	fg_signed_failures failures = { 0 };
	struct fg_failure_numbers numbers = fg_failure_numbers(mode.message);
	char none[] = "";

	failures.items = (struct fg_signatures *)fg_failure_mode_signatures(copy->from, &mode,
									    &failures.count);
	mode.test = test;
	mode.package = copy_package(copy, mode.package);
	mode.message = *mode.message ? numbers.text : none;
	mode.detail = none;
	copy->mode_numbers[number] = fg_failure_mode_merge(&copy->to, &mode, &failures) + 1;
	return copy->mode_numbers[number] - 1;
}

static void add_to_list(void *context, struct fg_result result)
{
	struct copy *copy = context;
	uint32_t job = result.job = copy->job_numbers[result.job];
	uint64_t *word = &copy->has_list[job / WORD_BITS], bit = (uint64_t)1 << job % WORD_BITS;

	FG_PUSH(copy->links, (struct link){ result, *word & bit ? copy->lists[job] : FG_NONE });
	copy->lists[job] = (uint32_t)copy->links.count - 1;
	*word |= bit;
}

/* Moves the lists to `sorted`, in the order of their jobs. */
static void join_lists(struct copy *copy)
{
	copy->sorted.results.count = copy->links.count = 0;
	for (size_t i = 0; i <= copy->to.jobs.count / WORD_BITS; i++)
		for (uint64_t *word = &copy->has_list[i]; *word; *word &= *word - 1)
			for (uint32_t at =
				     copy->lists[i * WORD_BITS + (size_t)__builtin_ctzll(*word)];
			     at != FG_NONE; at = copy->links.items[at].next)
				FG_PUSH(copy->sorted.results, copy->links.items[at].result);
}

/* The new test's results are in `packed`, which the caller frees together with its bytes. */
static void copy_test(struct copy *copy, uint32_t old_number)
{
	const struct fg_test *old = &copy->from->tests.items[old_number];
	const char *name = fg_map_key(&copy->from->test_names, old_number);
	uint32_t number = fg_history_add_test(&copy->to, name, strlen(name));
	struct fg_test *test = &copy->to.tests.items[number];
	struct fg_buf bytes = { 0 };

	test->file = old->file;
	test->file_time = old->file_time;
	join_lists(copy);
	for (size_t i = 0; i < copy->sorted.results.count; i++) {
		struct fg_result *result = &copy->sorted.results.items[i];

		test->isolated |= result->isolated;
		test->failed |= fg_result_is_failure(*result);
		result->failure_mode = fg_result_is_failure(*result)
					       ? copy_mode(copy, result->failure_mode, number)
					       : copy_package(copy, result->failure_mode);
	}
	fg_pack_write_results(&bytes, &copy->sorted);
	test->packed = fg_alloc(1, sizeof(*test->packed));
	*test->packed = (struct fg_packed_results){ .start = bytes.data,
						    .end = bytes.data + bytes.length,
						    .count = (uint32_t)copy->sorted.results.count };
}

static void release_copy(struct copy *copy)
{
	for (size_t i = 0; i < copy->to.tests.count; i++) {
		free((void *)copy->to.tests.items[i].packed->start);
		free(copy->to.tests.items[i].packed);
	}
	fg_history_release(&copy->to);
	free(copy->job_numbers);
	free(copy->mode_numbers);
	free(copy->package_numbers);
	free(copy->links.items);
	free(copy->lists);
	free(copy->has_list);
	free(copy->sorted.results.items);
}

void fg_history_pack_jobs(struct fg_buf *out, const struct fg_history *history, const bool *kept)
{
	struct fg_job_filter filter = fg_job_filter_new(history, kept);
	struct copy copy = {
		.from = history,
		.to = { .newest_row = history->newest_row,
			.future_rows = history->future_rows,
			.nearest_future_row = history->nearest_future_row,
			.wrong_clock_rows = history->wrong_clock_rows,
			.wrong_results = history->wrong_results },
		.job_numbers = fg_alloc(history->jobs.count, sizeof(uint32_t)),
		.mode_numbers = fg_alloc(history->failure_modes.count, sizeof(uint32_t)),
		.package_numbers = fg_alloc(fg_map_count(&history->packages) + 1, sizeof(uint32_t)),
		.lists = fg_alloc(history->jobs.count, sizeof(uint32_t)),
		.has_list = fg_alloc(history->jobs.count / WORD_BITS + 1, sizeof(uint64_t)),
	};

	copy_jobs(&copy, kept);
	for (uint32_t i = 0; i < history->tests.count; i++) {
		fg_test_visit_jobs(&history->tests.items[i], &filter, add_to_list, &copy);
		if (copy.links.count)
			copy_test(&copy, i);
	}
	fg_history_pack(out, &copy.to);
	release_copy(&copy);
	fg_job_filter_release(&filter);
}
