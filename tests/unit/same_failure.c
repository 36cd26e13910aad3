#include "audit/clues/clues.h"
#include "signature/same.h"
#include "unit.h"

#define PYTEST(statement, error) "def test_cart():\n>       " statement "\nE       " error "\n"

static const struct {
	struct fg_failure a, b;
	bool same;
} pairs[] = {
	{ { "assert 'ab' == 'cd'", PYTEST("assert name() == kept", "assert 'ab' == 'cd'"), "" },
	  { "AssertionError: assert None == 'x'",
	    PYTEST("assert name() == kept", "assert None == 'x'"), "" },
	  true },
	{ { "assert 1 == 2", PYTEST("assert size() == 2", "assert 1 == 2"), "" },
	  { "assert 1 == 2", PYTEST("assert price() == 2", "assert 1 == 2"), "" },
	  false },
	{ { "assert 1 == 2", PYTEST("assert size() == 2", "assert 1 == 2"), "" },
	  { "KeyError: 'a'", PYTEST("assert size() == 2", "KeyError: 'a'"), "" },
	  false },
	{ { "assert 1 == 2", PYTEST("assert size() == 2", "assert 1 == 2"), "" },
	  { "assert 5 == 2", "", "" },
	  true },
	{ { "KeyError: 'cart'", "", "" }, { "KeyError: 'user'", "", "" }, false },
	{ { "AssertionError: duplicate id", "", "" },
	  { "", "", "starting\nAssertionError: duplicate id\n1 failed" },
	  true },
	{ { "AssertionError: duplicate id", "", "" },
	  { "", "", "connect: Connection refused" },
	  false },
	{ { "Failed", "    a_test.go:9: got \"xq\", want \"a\"", "" },
	  { "Failed", "    a_test.go:9: got \"zz\", want \"a\"", "" },
	  true },
	{ { "Failed", "    a_test.go:9: got 1, want 2", "" },
	  { "Failed", "    a_test.go:7: open x: permission denied", "" },
	  false },
	{ { "a_test.go:9: got 3, want 2", "", "" },
	  { "Failed", "    a_test.go:9: got 1, want 2", "" },
	  true },
	{ { "a_test.go:9: ", "a_test.go:9: \n\tError: Not equal: ", "" },
	  { "a_test.go:9:", "=== RUN   TestA\n    a_test.go:9: \n\tError: Not equal: ", "" },
	  true },
	{ { "a_test.go:9: ", "a_test.go:9: \n\tError: Not equal: ", "" },
	  { "a_test.go:20: ", "a_test.go:20: \n\tError: Received unexpected error:", "" },
	  false },
	{ { "", "", "" }, { NULL, NULL, NULL }, true },
	{ { "timed out after 60 s", "", "" }, { "", "", "" }, false },
};

TEST(one_failure_is_told_from_another_whatever_its_values)
{
	for (size_t i = 0; i < FG_LENGTH(pairs); i++) {
		assert_true(fg_failures_match(pairs[i].a, pairs[i].b) == pairs[i].same);
		assert_true(fg_failures_match(pairs[i].b, pairs[i].a) == pairs[i].same);
	}
}

TEST(the_same_items_in_another_order_are_noticed)
{
	assert_true(
		fg_shows_other_order("got []string{\"b\", \"a\"}\nwant []string{\"a\", \"b\"}"));
	assert_true(fg_shows_other_order("assert 'x=1&y=2' == 'y=2&x=1'"));
	assert_true(!fg_shows_other_order("got [a b], want [a b c]"));
	assert_true(!fg_shows_other_order("[a b] is not [a b]"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_failure_is_told_from_another_whatever_its_values),
		cmocka_unit_test(the_same_items_in_another_order_are_noticed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
