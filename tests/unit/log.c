#include "unit.h"

#include "base/text.h"
#include "cause/log/clean.h"
#include "cause/log/log.h"

#include <string.h>

struct memory {
	const struct fg_buf *bytes;
	size_t at;
};

static ssize_t read_memory(struct fg_stream *stream, char *into, size_t room)
{
	struct memory *memory = stream->source;
	size_t length = FG_MIN(FG_MIN(room, 50000), memory->bytes->length - memory->at);

	memcpy(into, memory->bytes->data + memory->at, length);
	memory->at += length;
	return (ssize_t)length;
}

static struct fg_log read_log(const struct fg_buf *bytes)
{
	struct fg_stream in = { .read = read_memory, .source = &(struct memory){ bytes, 0 } };
	struct fg_log log;

	fg_log_read(&log, &in, &(struct fg_passing_log){ 0 });
	fg_stream_release(&in);
	return log;
}

/* Returns the number of line ends among them. */
static long add_filler(struct fg_buf *out, size_t size, size_t width)
{
	fg_buf_reserve(out, size);
	memset(out->data + out->length, '.', size);
	for (size_t at = width; at <= size; at += width)
		out->data[out->length + at - 1] = '\n';
	out->length += size;
	return (long)(size / width);
}

TEST(prefixes_and_codes_are_removed)
{
	static const char *const same[] = {
		"\357\273\2772026-06-01T08:00:00.1234567Z  a b \r",
		"[2026-06-01T08:00:00.123Z]  a b",
		"08:00:00  a b",
		"2026-06-01T08:00:00.123456Z 01E  a b",
		"test\tRun make\t2026-06-01T08:00:00.1234567Z  a b",
		"^[[1;31m a^[[0m b",
		"#12 3.456  a b",
		"\033_bk;t=1\a \033[1;31ma\033(B \033]8;;http://x\033\\b\033]8;;\033\\",
		"section_end:1:script\r\033[0K a b\r\033[0K",
	};
	struct fg_buf text = { 0 };

	for (size_t i = 0; i < FG_LENGTH(same); i++) {
		assert_true(fg_clean_line(&text, same[i], strlen(same[i])));
		assert_string_equal(text.data, " a b");
	}
	fg_buf_release(&text);
}

/* The window first slides 8 kB before 256 kB. Lines may be far longer than it. */
TEST(an_error_is_found_wherever_it_falls)
{
	uint64_t seed = 1;

	for (int round = 0; round < 90; round++) {
		size_t width = round % 3 ? 40 + random_below(&seed, 3000) : 1 << 20;
		size_t edge = (1 << 18) - (round % 2 ? 8192 : 0);
		struct fg_buf bytes = { 0 };
		long before = add_filler(&bytes, edge - random_below(&seed, 40), width);

		fg_buf_adds(&bytes, " Segmentation fault ");
		long after = add_filler(&bytes, 20000, width);

		fg_buf_adds(&bytes, "\n  1 failing\n\n  1) Cart\n       sums:\n     no\n");
		struct fg_log log = read_log(&bytes);
		const struct fg_excerpt_line *error = &log.excerpt.lines[log.excerpt.error];

		assert_int_equal(log.lines, before + after + 6);
		assert_int_equal(error->line, before + 1);
		assert_non_null(strstr(error->text, "Segmentation fault"));
		assert_int_equal(log.tests.count, 1);
		assert_string_equal(log.tests.items[0].id, "Cart::sums");
		fg_log_release(&log);
		fg_buf_release(&bytes);
	}
}

TEST(any_bytes_give_a_bounded_and_valid_excerpt)
{
	static const char *const parts[] = {
		"\n",	   "\n",       "\r",	    "\033[",	     "\xff",	  "é",
		" ",	   "error: ",  "##[error]", "  ● a",	     "FAIL a.js", "  1 failing",
		"  1) a:", "Failure:", "08:00:00",  "--- FAIL: T (0"
	};
	uint64_t seed = 2;

	for (int round = 0; round < 150; round++) {
		struct fg_buf bytes = { 0 };
		size_t size = 0;

		for (uint32_t left = 1 + random_below(&seed, 200); left; left--) {
			fg_buf_adds(&bytes, parts[random_below(&seed, FG_LENGTH(parts))]);
			if (!random_below(&seed, 40))
				add_filler(&bytes, random_below(&seed, 4000), 5000);
			if (!random_below(&seed, 40))
				fg_buf_addc(&bytes, '\0');
		}
		struct fg_log log = read_log(&bytes);

		for (size_t i = 0; i < log.excerpt.count; i++) {
			const struct fg_excerpt_line *line = &log.excerpt.lines[i];

			assert_in_range(line->line, i ? line[-1].line : 1, log.lines);
			assert_true(fg_utf8_valid(line->text, strlen(line->text)));
			assert_null(strpbrk(line->text, "\r\n\033"));
			size += strlen(line->text) + 1;
		}
		assert_in_range(size, 0, FG_EXCERPT_SIZE);
		fg_log_release(&log);
		fg_buf_release(&bytes);
	}
}

TEST(failing_tests_have_a_limit)
{
	struct fg_buf bytes = { 0 };

	for (int i = 0; i < FG_FAILED_TESTS_LIMIT + 5; i++)
		fg_buf_addf(&bytes, "test t%d ... FAILED\n", i);
	struct fg_log log = read_log(&bytes);

	assert_int_equal(log.tests.count, FG_FAILED_TESTS_LIMIT);
	fg_log_release(&log);
	fg_buf_release(&bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(prefixes_and_codes_are_removed),
		cmocka_unit_test(an_error_is_found_wherever_it_falls),
		cmocka_unit_test(any_bytes_give_a_bounded_and_valid_excerpt),
		cmocka_unit_test(failing_tests_have_a_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
