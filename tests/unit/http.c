#include "unit.h"

#include "http/retry.h"
#include "http/url.h"

#include <stdlib.h>

TEST(the_wait_doubles_until_the_retries_are_spent)
{
	struct fg_http_backoff backoff = { .max_retries = 3, .first_wait = 1, .max_wait = 60 };

	for (int wait = 1; wait <= 4; wait *= 2) {
		assert_true(fg_http_backoff(&backoff, FG_HTTP_NO_WAIT_GIVEN));
		assert_int_equal(backoff.wait, wait);
	}
	assert_false(fg_http_backoff(&backoff, FG_HTTP_NO_WAIT_GIVEN));
}

TEST(the_servers_wait_is_obeyed_unless_it_is_too_long)
{
	struct fg_http_backoff backoff = { .max_retries = 9, .first_wait = 1, .max_wait = 60 };

	assert_true(fg_http_backoff(&backoff, 0));
	assert_int_equal(backoff.wait, 0);
	assert_true(fg_http_backoff(&backoff, 60));
	assert_false(fg_http_backoff(&backoff, 61));
	assert_int_equal(backoff.wait, 61);
}

TEST(retry_after_is_read_in_seconds_or_milliseconds)
{
	static const struct {
		const char *header, *other;
		double seconds;
	} cases[] = {
		{ "Retry-After: 7", "", 7 },
		{ "retry-after: 0", "", 0 },
		{ "Retry-After: 7", "Retry-After-Ms: 250", 0.25 },
		{ "Retry-After: Wed, 21 Oct 2026 07:28:00 GMT", "", FG_HTTP_NO_WAIT_GIVEN },
		{ "Retry-After: nan", "", FG_HTTP_NO_WAIT_GIVEN },
		{ "", "", FG_HTTP_NO_WAIT_GIVEN },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_http_reply reply = { 0 };

		fg_strings_add(&reply.headers, cases[i].header);
		fg_strings_add(&reply.headers, cases[i].other);
		assert_true(fg_http_retry_after(&reply) == cases[i].seconds);
		fg_http_reply_release(&reply);
	}
}

/* These only read the URLs; nothing is contacted. */
TEST(a_secret_travels_only_where_it_is_private)
{
	assert_true(fg_url_is_secure("https://github.example/api/v3"));
	assert_true(fg_url_is_secure("http://127.0.0.1:8080"));
	assert_true(fg_url_is_secure("http://[::1]:8080"));
	assert_false(fg_url_is_secure("http://github.example"));
	assert_false(fg_url_is_secure("http://127.0.0.1.github.example"));
	assert_false(fg_url_is_secure("http://localhost@github.example"));
	assert_false(fg_url_is_secure("github.example"));
	assert_true(fg_url_same_origin("https://GitHub.example:443/a", "https://github.example"));
	assert_false(fg_url_same_origin("https://github.example:8443", "https://github.example"));
	assert_false(fg_url_same_origin("http://github.example", "https://github.example"));
	assert_false(fg_url_same_origin("", ""));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_wait_doubles_until_the_retries_are_spent),
		cmocka_unit_test(the_servers_wait_is_obeyed_unless_it_is_too_long),
		cmocka_unit_test(retry_after_is_read_in_seconds_or_milliseconds),
		cmocka_unit_test(a_secret_travels_only_where_it_is_private),
	};

	setenv("FLAKEGUARD_WAIT_SCALE", "0", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
