/* Unpacking an artifact of screened records, which a pull request may have written. */
#include "unit.h"

#include "fetch/steps/steps.h"

static void expect_problem(struct fg_buf *bytes, const char *expected)
{
	struct fg_ci_run run = { .branch = "", .commit = "", .url = "" };
	struct fg_buf out = { 0 };
	const char *problem =
		fg_fetch_read_screened(&out, bytes, &run, &(struct fg_ci_artifact){ 0 });

	assert_string_equal(problem ? problem : "", expected);
	fg_buf_release(&out);
	fg_buf_release(bytes);
}

TEST(an_empty_damaged_or_huge_artifact_is_skipped)
{
	static const char summary[] = "{\"kind\":\"summary\",\"screen\":{}}\n";
	struct fg_buf bytes = { 0 };

	expect_problem(&bytes, "it is empty or damaged");
	fg_buf_adds(&bytes, "PK\3\4 and no more of a zip");
	expect_problem(&bytes, "it is empty or damaged");
	fg_buf_adds(&bytes, summary);
	expect_problem(&bytes, "");
	while (bytes.length <= 32 << 20)
		fg_buf_adds(&bytes, summary);
	expect_problem(&bytes, "it unpacks to over 32 MB");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_empty_damaged_or_huge_artifact_is_skipped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
