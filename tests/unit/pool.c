#include "unit.h"

#include "base/alloc.h"
#include "base/pool.h"

#include <stdlib.h>

struct range {
	size_t from, to;
};

struct loop {
	struct range *by_worker;
	size_t finished;
};

static void work(void *context, size_t worker, size_t from, size_t to)
{
	struct loop *loop = context;

	loop->by_worker[worker] = (struct range){ from, to };
}

/* A worker that was given to another batch too early would show that batch's range here. */
static void finish(void *context, size_t worker)
{
	struct loop *loop = context;
	struct range range = loop->by_worker[worker];

	assert_int_equal(range.from, loop->finished);
	assert_true(range.to > range.from);
	loop->finished = range.to;
}

TEST(batches_cover_the_range_once_and_finish_in_order)
{
	static const size_t counts[] = { 0, 1, 7, 64, 5000 };

	for (size_t threads = 0; threads <= 4; threads++)
		for (size_t i = 0; i < FG_LENGTH(counts); i++) {
			size_t workers = fg_pool_worker_count(threads);
			struct loop loop = { .by_worker = fg_alloc(workers, sizeof(struct range)) };

			fg_pool_for(threads, counts[i], work, finish, &loop);
			assert_int_equal(loop.finished, counts[i]);
			free(loop.by_worker);
		}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(batches_cover_the_range_once_and_finish_in_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
