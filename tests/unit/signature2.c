#include "unit.h"

#include "base/text.h"
#include "signature/signature.h"
#include "signature/version2.h"

#include <stdlib.h>
#include <string.h>

#define PYTEST(statement, error)                                                                   \
	error, "def test_buy():\n>       " statement "\nE       " error "\n\nt.py:4: AssertionError"
#define JAVA(error, frame)                                                                         \
	error, "java.lang.AssertionError: " error                                                  \
	       "\n\tat org.junit.Assert.fail(Assert.java:89)\n\tat " frame
#define JEST(wanted, got, statement)                                                               \
	"Error: expect(received).toBe(expected)",                                                  \
		"Error: expect(received).toBe(expected)\n\nExpected: " wanted "\nReceived: " got   \
		"\n" statement "\n    at Object.toBe (/app/a.test.js:3:9)"
#define RUST(line, said)                                                                           \
	"thread 'pays' panicked at src/cart.rs:" line,                                             \
		"thread 'pays' panicked at src/cart.rs:" line ":\n" said                           \
		"\nnote: run with `RUST_BACKTRACE=1`"

/* Quarantine lists hold hashes of these texts. If this test fails, the change belongs in a
 * version 3. */
TEST(version_2_never_changes)
{
	static const char *const cases[][3] = {
		{ "", "", "" },
		{ "assert 9 == 8", "", "error assert # == #\nexpected 8\n" },
		{ PYTEST("assert r.code == 200  # ok", "assert 503 == 200"),
		  "error assert # == #\nstatement assertr.code==200\nstatus 503\ndetail\n" },
		{ JAVA("got [b, a, a]",
		       "shop.CartTest.lambda$pays$3(CartTest.java:7)\nCaused by: a.b.Oops: x"),
		  "error got [a b]\nerror AssertionError: got [a b]\nin shop.CartTest.pays\ncause Oops\ndetail\n" },
		{ "exited with error code 1", "starting\nerror: no disk\nidle\nbye",
		  "error exited with error code 1\nerror error: no disk\nerror bye\ndetail\n" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_buf text = { 0 };

		fg_signature_v2_text(&text, cases[i][0], cases[i][1]);
		assert_string_equal(fg_buf_text(&text), cases[i][2]);
		fg_buf_release(&text);
	}
	assert_string_equal(fg_signature("assert 9 == 8", "").text, "2:56855ea405e516e0");
}

static bool merge(const char *const pair[4])
{
	return fg_equal(fg_signature(pair[0], pair[1]).text, fg_signature(pair[2], pair[3]).text);
}

TEST(one_failure_has_one_signature)
{
	static const char *const pairs[][4] = {
		{ "assert 9 == 8", "", "assert 7 == 8", "" },
		{ "assert 403 == 1000", "", "assert 404 == 1000", "" },
		{ "assert 1 == 40312", "", "assert 2 == 51877", "" },
		{ "took 503 ms", "", "took 401 ms", "" },
		{ "assert 503 < 300", "", "assert 401 < 300", "" },
		{ "assert ['b', 'a'] == ['a', 'b']", "", "assert ['a', 'b'] == ['b', 'a']", "" },
		{ "assert {'b': [1], 'a': [2]} == {}", "", "assert {'a': [2], 'b': [1]} == {}",
		  "" },
		{ "assert ['b', 'c', ...] == []", "", "assert ['d', 'a', ...] == []", "" },
		{ "assert 'ann,b...e,zed' == 'x'", "", "assert 'zed,e...b,ann' == 'x'", "" },
		{ "assert 'x' in {'a'}", "", "assert 'x' in {'b', 'c'}", "" },
		{ "got [b a], want [a b]", "", "got [a b], want [b a]", "" },
		{ "assert 'eve,ann' == 'x'", "", "assert 'ann,eve' == 'x'", "" },
		{ "extra: 'b', 'a' here", "", "extra: 'a', 'b' here", "" },
		{ "x", "no\nTest.run (node:internal/test:1:2)", "x", "no\nasync next (/a.js:1:2)" },
		{ "found Job@abcdef", "", "found Job@1f", "" },
		{ PYTEST("assert a == b", "assert 1 == 2"),
		  PYTEST("assert a==b  # why", "assert 3 == 4") },
		{ PYTEST("assert a", "assert 0"), "assert 0",
		  "t.py:9: in test_buy\n    assert a\nE   assert 0" },
		{ PYTEST("a()", "Failed: Timeout >5s"), PYTEST("b()", "Failed: Timeout >5s") },
		{ JAVA("no", "a.CartTest.lambda$pays$1(CartTest.java:7)"),
		  JAVA("no", "a.CartTest.lambda$pays$4(CartTest.java:90)") },
		{ JAVA("timed out", "a.Pool.take(P.java:1)\n\tat a.CartTest.pays(C.java:7)"),
		  JAVA("timed out", "a.Pool.wait(P.java:1)\n\tat a.CartTest.pays(C.java:7)") },
		{ "Condition with lambda expression in a.b.C that uses a.b.D, int was not met", "",
		  "Condition with a.b.C was not met", "" },
		{ JEST("3", "1", ""), JEST("3", "2", "") },
		{ RUST("10:5", "late"), RUST("31:9", "late") },
		{ "x", "a\nok 1\nFAIL: late", "x", "b\nok 2\nok 3\nFAIL: late" },
		{ "x", "late", "x", "[incomplete report] why\nlate" },
	};

	for (size_t i = 0; i < FG_LENGTH(pairs); i++)
		if (!merge(pairs[i]))
			fail_msg("split %zu: %s", i, pairs[i][0]);
}

TEST(different_failures_have_two)
{
	static const char *const pairs[][4] = {
		{ "assert 9 == 8", "", "assert 600 == 300", "" },
		{ "assert 503 == 200", "", "assert 401 == 200", "" },
		{ "AssertionError: 503 != 200", "", "AssertionError: 401 != 200", "" },
		{ "expected 503 to equal 200", "", "expected 401 to equal 200", "" },
		{ "expected:<200> but was:<503>", "", "expected:<200> but was:<401>", "" },
		{ "upstream answered 503", "", "upstream answered 401", "" },
		{ "got <Response [503]>", "", "got <Response [401]>", "" },
		{ "exit status 1", "", "exit status 137", "" },
		{ "assert ['a'] == []", "", "assert ['b'] == []", "" },
		{ "late", "", "late", "late" },
		{ "oops :( late", "", "oops :( empty", "" },
		{ "x", "Error: a\n  at f (a.js:1:1)", "x",
		  "Error: a\n  at f (a.js:1:1)\nError: b" },
		{ PYTEST("assert a == 1", "assert 0 == 1"),
		  PYTEST("assert b == 1", "assert 0 == 1") },
		{ PYTEST("check()\n>       assert a", "assert 0"),
		  PYTEST("check()\n>       assert b", "assert 0") },
		{ PYTEST("pay()", "TimeoutError"), PYTEST("ship()", "TimeoutError") },
		{ JAVA("no", "a.CartTest.pays(C.java:7)"),
		  JAVA("no", "a.CartTest.setUp(C.java:7)") },
		{ JAVA("no", "a.Pool.take(P.java:1)\n\tat a.CartTest.pays(C.java:7)"),
		  JAVA("no", "a.Tax.add(P.java:1)\n\tat a.CartTest.pays(C.java:7)") },
		{ "no", "a.IOException: no\n\tat a.B.c(B.java:1)", "no",
		  "a.StateException: no\n\tat a.B.c(B.java:1)" },
		{ JEST("200", "503", "> 3 | expect(s).toBe(200)"),
		  JEST("200", "401", "> 3 | expect(s).toBe(200)") },
		{ JEST("1", "0", "> 3 | expect(a).toBe(1)"),
		  JEST("1", "0", "> 4 | expect(b).toBe(1)") },
		{ JEST("3", "1", ""), JEST("4", "1", "") },
		{ RUST("10:5", "late"), RUST("10:5", "overflow") },
		{ "a.spec.ts:3:5 pays",
		  "[chromium] › a.spec.ts:3:5 › pays\n\nError: no button\n    at /a.spec.ts:4:9",
		  "a.spec.ts:3:5 pays",
		  "[chromium] › a.spec.ts:3:5 › pays\n\nError: page closed\n    at /a.spec.ts:4:9" },
		{ "no", "Failure/Error: expect(a).to be\n./a_spec.rb:3:in `x'", "no",
		  "Failure/Error: expect(b).to be\n./a_spec.rb:3:in `x'" },
		{ "no", "(in test file a.bats, line 3)\n  `pay' failed", "no",
		  "(in test file a.bats, line 3)\n  `ship' failed" },
		{ "a_test.go:3: up", "a_test.go:3: up\na_test.go:5: late", "a_test.go:3: up",
		  "a_test.go:3: up\na_test.go:7: no total" },
		{ "a.cc:3\nValue of: paid", "", "a.cc:3\nValue of: sent", "" },
	};

	for (size_t i = 0; i < FG_LENGTH(pairs); i++)
		if (merge(pairs[i]))
			fail_msg("merged %zu: %s", i, pairs[i][0]);
}

/* The promise to stored data: whatever the detail, a failure is known by what its message alone
 * gave. */
TEST(any_failure_is_known_by_its_message_and_by_version_1)
{
	static const char *const pieces[] = { "a",
					      "Error",
					      "503",
					      ".",
					      ", ",
					      ":",
					      "\n",
					      "[",
					      "]",
					      "(",
					      " ",
					      "\n>    ",
					      "\n\tat a.BTest.c(",
					      "expected ",
					      "\xe3",
					      "\n[another failure]\n",
					      "\n[its detail]\n" };
	uint64_t seed = 2;

	for (int i = 0; i < 2000; i++) {
		struct fg_buf texts[2] = { 0 };
		fg_reported_failures known = { 0 };
		fg_signed_failures stored = { 0 };

		for (size_t k = 0; k < 2; k++)
			for (uint32_t left = random_below(&seed, i % 50 ? 15 : 2000); left; left--)
				fg_buf_adds(&texts[k],
					    pieces[random_below(&seed, FG_LENGTH(pieces))]);
		const char *message = fg_buf_text(&texts[0]);

		fg_sign_reported_failures(&known, message, fg_buf_text(&texts[1]));
		fg_sign_failures(&stored, message, "");
		assert_true(fg_same_failure(&known.items[0], &stored.items[0]));
		assert_int_equal(fg_signature_kind(&known.items[0], fg_signature_v1(message).text),
				 FG_SIGNATURE_V1);
		free(known.items);
		free(stored.items);
		fg_buf_release(&texts[0]);
		fg_buf_release(&texts[1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(version_2_never_changes),
		cmocka_unit_test(one_failure_has_one_signature),
		cmocka_unit_test(different_failures_have_two),
		cmocka_unit_test(any_failure_is_known_by_its_message_and_by_version_1),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
