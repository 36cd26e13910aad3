#include "unit.h"

#include "io/files.h"
#include "secrets/redact.h"
#include "signature/signature.h"
#include "tickets/test_key.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define PLACE "SECRET!"

/* The lines of a fixture, without its heading. Tests run from the top of the tree. */
static fg_strings fixture(const char *name)
{
	char *path = fg_format("tests/cli/fixtures/secret-%s.txt", name);
	struct fg_buf text = { 0 };
	fg_strings lines = { 0 };

	fg_read_file(path, &text);
	for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));)
		if (*line && *line != '#')
			fg_strings_add(&lines, line);
	assert(lines.count > 20);
	fg_buf_release(&text);
	free(path);
	return lines;
}

static char *cleared(const char *text)
{
	struct fg_buf out = { 0 };

	fg_buf_add_redacted_by_shape(&out, text);
	return fg_buf_take(&out);
}

/* Capital Z is in no fixture, so that any part of a secret that is left can be found. */
static char *with_secret(const char *shape, uint64_t *seed)
{
	static const char letters[] = "abcxyzQRS0123456789";
	const char *place = strstr(shape, PLACE);
	struct fg_buf text = { 0 };

	fg_buf_addf(&text, "%.*sZ7", (int)(place - shape), shape);
	for (uint32_t left = 3 + random_below(seed, 20); left--;)
		fg_buf_addf(&text, "%cZ", letters[random_below(seed, sizeof(letters) - 1)]);
	fg_buf_adds(&text, place + strlen(PLACE));
	return fg_buf_take(&text);
}

TEST(only_the_secret_goes_whatever_its_shape)
{
	fg_strings shapes = fixture("shapes");
	uint64_t seed = 1;

	for (size_t i = 0; i < 20 * shapes.count; i++) {
		const char *shape = shapes.items[i % shapes.count];
		char *raw = with_secret(shape, &seed), *text = cleared(raw);

		if (strchr(text, 'Z') || !strstr(text, FG_REDACTED) || *text != *shape)
			fail_msg("%s became %s", raw, text);
		free(text);
		free(raw);
	}
	fg_strings_release(&shapes);
}

TEST(lookalikes_stay)
{
	fg_strings lines = fixture("lookalikes");

	for (size_t i = 0; i < lines.count; i++) {
		char *text = cleared(lines.items[i]), *id = fg_redacted_test_id(lines.items[i]);

		assert_string_equal(text, lines.items[i]);
		assert_string_equal(id, lines.items[i]);
		free(text);
		free(id);
	}
	fg_strings_release(&lines);
}

/* Shapes that are cut short and run into each other, with stray punctuation. */
static char *jumble(const fg_strings *shapes, uint64_t *seed)
{
	static const char noise[] = " \n'\"\\[](){},;:=@&";
	struct fg_buf text = { 0 };

	for (uint32_t left = 1 + random_below(seed, 4); left--;) {
		char *piece = with_secret(
			shapes->items[random_below(seed, (uint32_t)shapes->count)], seed);

		fg_buf_addf(&text, "%.*s",
			    random_below(seed, 2) ? 999 : (int)random_below(seed, 40), piece);
		fg_buf_addc(&text, noise[random_below(seed, sizeof(noise) - 1)]);
		free(piece);
	}
	return fg_buf_take(&text);
}

TEST(every_stage_agrees_on_raw_and_cleared_text)
{
	fg_strings shapes = fixture("shapes");
	uint64_t seed = 2;

	for (int i = 0; i < 3000; i++) {
		char *raw = jumble(&shapes, &seed), *text = cleared(raw), *again = cleared(text);

		assert_string_equal(again, text);
		assert_string_equal(fg_signature_v1(raw).text, fg_signature_v1(text).text);
		assert_string_equal(fg_signature(raw, raw).text, fg_signature(text, text).text);
		free(again);
		free(text);
		free(raw);
	}
	for (int i = 0; i < 300; i++) {
		char *raw = jumble(&shapes, &seed), *id = fg_redacted_test_id(raw);
		char *shown = cleared(id);

		assert_string_equal(shown, id);
		assert_true(fg_same_test(raw, id));
		assert_string_equal(fg_test_key(raw).text, fg_test_key_unredacted(id).text);
		assert_int_equal(fg_id_hides_secret(id), !fg_equal(id, raw));
		free(shown);
		free(id);
		free(raw);
	}
	fg_strings_release(&shapes);
}

/* Stores and lists hold these ids. The letters were computed with Python's hashlib. */
TEST(marks_never_change)
{
	static const char *const cases[][2] = {
		{ "t::db[db://app:one@db]", "t::db[db://app:[redacted-dnhg]@db]" },
		{ "t::db[db://app:two@db]", "t::db[db://app:[redacted-ghoe]@db]" },
		{ "t::api[ghp_0123456789012345678901234567890123]", "t::api[[redacted-gpdheimh]]" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		char *id = fg_redacted_test_id(cases[i][0]);

		assert_string_equal(id, cases[i][1]);
		free(id);
	}
}

TEST(text_that_never_settles_is_cleared_whole)
{
	char *text = cleared("\033\033\033\033\033\033\033[m[m[m[m[m[m[m and more");

	assert_string_equal(text, FG_REDACTED);
	free(text);
}

TEST(a_long_run_of_openings_hides_no_secret_after_it)
{
	static const char *const openings[] = { "password=\"\\", "--token ", "://a:",	   "eyJ",
						"curl ",	 "token:a,", "cookie:a=\"" };

	for (size_t i = 0; i < FG_LENGTH(openings); i++) {
		struct fg_buf raw = { 0 };

		while (raw.length < 200000)
			fg_buf_adds(&raw, openings[i]);
		fg_buf_adds(&raw, "\n\nDB_PASS=Zebra123");
		char *text = cleared(raw.data);

		assert_null(strstr(text, "Zebra"));
		free(text);
		fg_buf_release(&raw);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_secret_goes_whatever_its_shape),
		cmocka_unit_test(lookalikes_stay),
		cmocka_unit_test(every_stage_agrees_on_raw_and_cleared_text),
		cmocka_unit_test(marks_never_change),
		cmocka_unit_test(text_that_never_settles_is_cleared_whole),
		cmocka_unit_test(a_long_run_of_openings_hides_no_secret_after_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
