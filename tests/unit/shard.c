#include "unit.h"

#include "base/text.h"
#include "records/shard.h"

#include <stdlib.h>

TEST(a_name_loses_its_shard_and_nothing_else)
{
	static const struct {
		const char *name, *cell;
		long index, total;
	} cases[] = {
		{ "unit 2/4", "unit", 2, 4 },
		{ "rspec 10/12: [ruby-3.3]", "rspec: [ruby-3.3]", 10, 12 },
		{ "test (ubuntu, 2/4)", "test (ubuntu)", 2, 4 },
		{ "test (2/4, ubuntu)", "test (ubuntu)", 2, 4 },
		{ "e2e [1 of 3]", "e2e", 1, 3 },
		{ "e2e-1of3", "e2e", 1, 3 },
		{ "shard_1_of_3", "", 1, 3 },
		{ "shard-3", "", 3, 0 },
		{ "Shard #3 - linux", "linux", 3, 0 },
		{ "linux-3.12-part2", "linux-3.12", 2, 0 },
		{ "unitShard0", "unit", 0, 0 },
		{ "jest (group 1/2)", "jest", 1, 2 },
		{ "node-20", NULL, 0, 0 },
		{ "python 3.8/3.9", NULL, 0, 0 },
		{ "x86/64", NULL, 0, 0 },
		{ "pg 13/12", NULL, 0, 0 },
		{ "counterpart-2", NULL, 0, 0 },
		{ "split-2022", NULL, 0, 0 },
		{ "shard-3.1", NULL, 0, 0 },
		{ "test (ubuntu, 3, 8)", NULL, 0, 0 },
		{ "", NULL, 0, 0 },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		char *cell = fg_name_without_shard(cases[i].name);
		struct fg_shard shard = { 0 };

		assert_string_equal(cell ? cell : "none", cases[i].cell ? cases[i].cell : "none");
		fg_shard_in_name(cases[i].name, &shard);
		assert_int_equal(shard.index, cases[i].index);
		assert_int_equal(shard.total, cases[i].total);
		free(cell);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_loses_its_shard_and_nothing_else),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
