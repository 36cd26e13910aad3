/* The digest's payloads for Slack and Teams, made from random and hostile weeks. */
#include "render/digest/digest.h"

#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_MADE = 8 };

/* The last two make up most of a long name: one grows in JSON, and the other is multi-byte. */
static const char *const pieces[] = {
	"<!channel>",
	"<@U123>",
	"<#C123>",
	"<https://evil.test|evil>",
	"<mailto:evil|x>",
	"<at>evil</at>",
	"@here",
	"[evil](https://evil.test)",
	"{{DATE(2026-01-01T00:00:00Z)}}",
	"<",
	"\033[0m",
	"!here>",
	"*evil*",
	"`",
	"&",
	"\n",
	"\xff",
	" ",
	"\"\\",
	"\xf0\x9f\x92\xa5\xc3\xa9",
};

static const char *random_text(struct fg_arena *arena, uint64_t *seed, const char *prefix)
{
	uint32_t count = random_below(seed, 4) ? random_below(seed, 6) : 130;
	bool filler = count == 130 && random_below(seed, 2);
	struct fg_buf text = { 0 };

	fg_buf_adds(&text, prefix);
	while (count--)
		fg_buf_adds(&text, pieces[FG_LENGTH(pieces) - 1 -
					  random_below(seed, filler ? 2 : FG_LENGTH(pieces))]);
	const char *kept = fg_arena_strdup(arena, text.data);

	fg_buf_release(&text);
	return kept;
}

/* What a payload holds, as its reader would count it. */
struct seen {
	size_t names, left_out, text_length;
};

static void check_text(const cJSON *element, struct seen *seen)
{
	const char *text = fg_json_text(element, "text");

	assert_true(*text);
	for (const char *const *live = FG_WORDS("<!", "<@", "<#", "<mailto:", "<at>", "@here",
						"://", "](", "{{", "\n");
	     *live; live++)
		assert_null(strstr(text, *live));
	/* Only these two elements are shown as they are. */
	if (!fg_json_is(element, "type", "text") && !fg_json_is(element, "type", "TextRun"))
		assert_null(strpbrk(text, "<>&*`@[\\"));
	seen->text_length += strlen(text);
	seen->names +=
		fg_json_flag(element, "style.code") || fg_json_is(element, "fontType", "Monospace");
	if (fg_starts_with(text, "and "))
		seen->left_out += strtoul(text + strlen("and "), NULL, 10);
}

static void check(const cJSON *node, struct seen *seen)
{
	size_t before = seen->text_length;
	const cJSON *child;

	if (cJSON_IsString(fg_json_get(node, "text")))
		check_text(node, seen);
	if (fg_json_get(node, "url")) {
		assert_true(fg_starts_with(fg_json_text(node, "url"), "https://ci.test/"));
		assert_null(strpbrk(fg_json_text(node, "url"), "<>|\" "));
	}
	if (cJSON_IsArray(node))
		assert_non_null(node->child);
	cJSON_ArrayForEach (child, node)
		check(child, seen);
	if (fg_json_is(node, "type", "rich_text"))
		assert_in_range(seen->text_length - before, 1, 3000);
}

/* Returns how many entries it shows. */
static size_t check_format(void (*format)(struct fg_buf *, const struct fg_digest *),
			   const struct fg_digest *digest, size_t max_bytes)
{
	struct fg_buf out = { 0 };
	struct seen seen = { 0 };
	size_t total = 0;

	format(&out, digest);
	assert_in_range(out.length, 1, max_bytes);
	assert_true(fg_utf8_valid(out.data, out.length));

	cJSON *payload = cJSON_ParseWithOpts(out.data, NULL, 1);

	assert_non_null(payload);
	assert_in_range(cJSON_GetArraySize(fg_json_get(payload, "blocks")), 0, 50);
	check(payload, &seen);
	for (int kind = 0; kind < FG_DIGEST_KINDS; kind++)
		total += digest->lists[kind].total;
	assert_int_equal(seen.names + seen.left_out, total);
	assert_true(seen.names || !total);
	cJSON_Delete(payload);
	fg_buf_release(&out);
	return seen.names;
}

TEST(any_week_fits_pings_nobody_and_counts_what_it_leaves_out)
{
	static const size_t counts[] = { 0, 1, 5, 6, 3000 };
	static struct fg_report_test tests[FG_DIGEST_KINDS][MOST_MADE];
	int slack_shrunk = 0, teams_shrunk = 0;
	uint64_t seed = 1;

	for (int round = 0; round < 100; round++) {
		struct fg_digest_changes changes = { .to = 7 * FG_DAY };
		struct fg_arena arena = { 0 };
		struct fg_digest digest;
		size_t wanted = 0;

		for (int kind = 0; kind < FG_DIGEST_KINDS; kind++) {
			size_t count =
				counts[round < 5 ? round
						 : (int)random_below(&seed, FG_LENGTH(counts))];

			wanted += FG_MIN(count, 5);
			for (size_t i = 0; i < count; i++) {
				struct fg_report_test *test = &tests[kind][i % MOST_MADE];

				if (i < MOST_MADE) {
					test->section = FG_SECTION_UNCLEAR;
					test->record.test.test = random_text(&arena, &seed, "");
					test->record.verdict_name = random_text(&arena, &seed, "");
					test->record.test.last_failure.url =
						random_text(&arena, &seed, "https://ci.test/");
				}
				FG_PUSH(changes.found[kind],
					(struct fg_digest_item){ test->record.test.test, test, i,
								 0 });
			}
		}
		fg_digest_make(&digest, &changes);
		slack_shrunk += check_format(fg_digest_slack, &digest, 12000) < wanted;
		teams_shrunk += check_format(fg_digest_teams, &digest, 24000) < wanted;
		fg_digest_release(&digest);
		fg_digest_changes_release(&changes);
		fg_arena_release(&arena);
	}
	assert_in_range(slack_shrunk, 1, 99);
	assert_in_range(teams_shrunk, 1, 99);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_week_fits_pings_nobody_and_counts_what_it_leaves_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
