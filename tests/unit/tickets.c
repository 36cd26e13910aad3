#include "git/codeowners.h"
#include "render/record/reproduce.h"
#include "secrets/redact.h"
#include "tickets/marker.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

#define TEN "a1B2c3D4e5"

TEST(secrets_are_cleared_and_the_rest_is_kept)
{
	static const char *const cases[][2] = {
		{ "got ghp_" TEN TEN TEN "abcdef here", "got [redacted] here" },
		{ "ghs_" TEN "\033[31m" TEN TEN "\033[0m", "[redacted]" },
		{ "id AKIA"
		  "ABCDEFGHIJKLMNOP.",
		  "id [redacted]." },
		{ "eyJ" TEN ".eyJ" TEN "." TEN, "[redacted]" },
		{ "-----BEGIN RSA "
		  "PRIVATE KEY-----\nab-c\n-----END RSA PRIVATE KEY-----\nok",
		  "[redacted]\nok" },
		{ "x -----BEGIN "
		  "PRIVATE KEY-----\ncut short",
		  "x [redacted]" },
		{ "postgres://ann:p@ss@db:5432/x", "postgres://ann:[redacted]@db:5432/x" },
		{ "{'Authorization': 'Basic YTpi'}", "{'Authorization': '[redacted]'}" },
		{ "{\"api_key\": \"two words\"}", "{\"api_key\": \"[redacted]\"}" },
		{ "DB_PASSWORD=hunter22 next", "DB_PASSWORD=[redacted] next" },
		{ "login --password hunter22 -v", "login --password [redacted] -v" },
		{ "GET /f?sv=1&sig=abc%3D&x=1", "GET /f?sv=1&sig=[redacted]&x=1" },
		{ "from the-environment!", "from [redacted]!" },
		{ "tests.test_token::test_expiry", NULL },
		{ "assert token == other at http://localhost:8080/a", NULL },
		{ "task-" TEN TEN TEN TEN, NULL },
		{ "", NULL },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_buf out = { 0 };

		fg_buf_add_redacted(&out, cases[i][0]);
		assert_string_equal(fg_buf_text(&out), cases[i][cases[i][1] != NULL]);
		fg_buf_release(&out);
	}
	assert_true(fg_holds_credential(cases[0][0]));
	assert_false(fg_holds_credential("test_login[password=wrong]"));
}

TEST(any_name_survives_a_marker_and_cannot_end_it)
{
	static const char *const pieces[] = { "-",  "-->", "<!--", "@", "#", "`",
					      "\\", "\"",  "\n",   "é", "a" };
	struct fg_arena arena = { 0 };
	uint64_t seed = 1;

	for (int round = 0; round < 500; round++) {
		struct fg_buf name = { 0 }, first = { 0 }, second = { 0 };
		struct fg_marker marker = fg_marker_new(FG_TICKET_ISSUE), read;

		for (uint32_t n = 1 + random_below(&seed, 8); n; n--)
			fg_buf_adds(&name, pieces[random_below(&seed, FG_LENGTH(pieces))]);
		marker.group = name.data;
		fg_buf_adds(&first, "above\n");
		fg_marker_write(&first, "", &marker, "old\n<!-- /flakeguard -->\nold\n");
		fg_buf_adds(&first, "\nbelow");
		fg_marker_write(&second, first.data, &marker, "new\n");
		assert_int_equal(fg_marker_read(&read, second.data, &arena), FG_MARKER_VERSION);
		assert_string_equal(read.group, name.data);
		assert_true(fg_starts_with(second.data, "above\n<!-- flakeguard:1 {"));
		assert_string_equal(strstr(second.data + strlen("above\n<!--"), "--"),
				    "-->\n\nnew\n\n<!-- /flakeguard -->\nbelow");
		fg_buf_release(&name);
		fg_buf_release(&first);
		fg_buf_release(&second);
	}
	assert_false(fg_marker_read(NULL, "> <!-- flakeguard:1 {\"type\":\"issue\"} -->", &arena));
	assert_false(fg_marker_read(NULL, "<!-- flakeguard:1 {\"type\":\"iss", &arena));
	fg_arena_release(&arena);
}

TEST(owners_follow_the_last_matching_rule)
{
	static const char *const cases[][3] = {
		{ "*.py @a", "x/y.py", "@a" },
		{ "*.py @a", "x/y.go", "" },
		{ "* @a\n/x/ @b/c", "x/z/y.py", "@b/c" },
		{ "/x/ @a", "w/x/y.py", "" },
		{ "x/ @a", "w/x/y.py", "@a" },
		{ "x/ @a", "x", "" },
		{ "x/* @a", "x/y.py", "@a" },
		{ "x/* @a", "x/z/y.py", "" },
		{ "**/z @a", "x/z/y.py", "@a" },
		{ "x/**/y.py @a", "x/y.py", "@a" },
		{ "* @a\n/x", "x/y.py", "" },
		{ FG_BOM "my\\ dir/\t@a # @b", "my dir/y.py", "@a" },
		{ "# * @a\n* @b` @c", "y.py", "@c" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		fg_strings owners = { 0 };

		fg_codeowners_find(cases[i][0], FG_CODEOWNERS_GITHUB, cases[i][1], &owners);
		assert_string_equal(owners.count ? owners.items[owners.count - 1] : "",
				    cases[i][2]);
		fg_strings_release(&owners);
	}
}

TEST(commands_are_quoted_or_guessed)
{
	static const char *const cases[][4] = {
		{ "run {} \"{}\"", "it's $(x)", "", "run 'it'\\''s $(x)' 'it'\\''s $(x)'" },
		{ "", "tests.test_io.TestRead::test_big[a.b]", "",
		  "python -m pytest 'tests/test_io.py::TestRead::test_big[a.b]'" },
		{ "", "shop/cart::TestAdd/empty", "",
		  "go test -count=1 -run '^TestAdd$' shop/cart" },
		{ "", "com.acme.CartTest::adds()", "", "mvn test '-Dtest=com.acme.CartTest#adds'" },
		{ "", "src/a.test.ts::cart::adds", "src/a.test.ts", "npm test -- src/a.test.ts" },
		{ "", "Cart adds", "", "" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		const struct fg_test_record test = { .test = cases[i][1], .file = cases[i][2] };
		struct fg_buf out = { 0 };

		assert_int_equal(fg_reproduce_command(&out, cases[i][0], &test),
				 *cases[i][3] != '\0');
		assert_string_equal(fg_buf_text(&out), cases[i][3]);
		fg_buf_release(&out);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(secrets_are_cleared_and_the_rest_is_kept),
		cmocka_unit_test(any_name_survives_a_marker_and_cannot_end_it),
		cmocka_unit_test(owners_follow_the_last_matching_rule),
		cmocka_unit_test(commands_are_quoted_or_guessed),
	};

	setenv("UNIT_API_KEY", "the-environment", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
