/*
 * The linter's cases, in lint/. A line "== PATH what it shows" starts a source text. A line that
 * ends in " <-- RULE" must get that finding, one that ends in " <-- test ID" must start that test,
 * and there must be no other finding. " info" follows the rule if that is the finding's severity,
 * and " racing" if its message says that work races with a wait.
 */
#include "unit.h"

#include "base/text.h"
#include "io/lines.h"
#include "lint/linter.h"

#include <stdlib.h>
#include <string.h>

#define MARK " <-- "

static struct fg_linter *linter;

struct example {
	struct fg_buf title, text, findings, tests;
	long lines;
};

static void describe(const char *path, const char *text, size_t length, struct fg_buf *found,
		     struct fg_buf *listed)
{
	fg_lint_findings findings = { 0 };
	fg_lint_tests tests = { 0 };
	/* An exact copy, so that a read past its end shows. */
	char *copy = memcpy(fg_alloc(length + !length, 1), text, length);

	fg_linter_check(linter, path, copy, length, &findings, &tests);
	for (size_t i = 0; i < findings.count; i++) {
		const struct fg_lint_finding *finding = &findings.items[i];

		assert_true(*finding->message && *finding->suggestion);
		assert_true(finding->line >= 1 && finding->line <= finding->end_line);
		fg_buf_addf(found, "%ld %s%s%s, ", finding->line, finding->rule,
			    finding->severity == FG_SEVERITY_INFO ? " info" : "",
			    strstr(finding->message, "whenever the work") ? " racing" : "");
	}
	for (size_t i = 0; i < tests.count; i++)
		fg_buf_addf(listed, "%ld test %s, ", tests.items[i].first_line, tests.items[i].id);
	free(findings.items);
	free(tests.items);
	free(copy);
}

static bool holds(const struct example *example, const struct fg_buf *text)
{
	struct fg_buf found = { 0 }, listed = { 0 };
	char *path = fg_strndup(example->title.data, strcspn(example->title.data, " "));

	describe(path, fg_buf_text(text), text->length, &found, &listed);
	bool same = fg_equal(fg_buf_text(&found), fg_buf_text(&example->findings)) &&
		    (!example->tests.length || fg_equal(fg_buf_text(&listed), example->tests.data));

	if (!same)
		print_error("%s\n  wanted %s%s\n  got    %s%s\n", example->title.data,
			    fg_buf_text(&example->findings), fg_buf_text(&example->tests),
			    fg_buf_text(&found), fg_buf_text(&listed));
	fg_buf_release(&found);
	fg_buf_release(&listed);
	free(path);
	return same;
}

/* As written, and as saved on Windows without a last line end. Returns whether it failed. */
static bool finish(struct example *example)
{
	struct fg_buf saved = { 0 };

	fg_buf_adds(&saved, FG_BOM);
	for (size_t i = 0; i + 1 < example->text.length; i++) {
		fg_buf_adds(&saved, example->text.data[i] == '\n' ? "\r" : "");
		fg_buf_addc(&saved, example->text.data[i]);
	}
	bool failed = example->title.length &&
		      !(holds(example, &example->text) && holds(example, &saved));

	fg_buf_release(&saved);
	fg_buf_release(&example->title);
	fg_buf_release(&example->text);
	fg_buf_release(&example->findings);
	fg_buf_release(&example->tests);
	example->lines = 0;
	return failed;
}

static void add_line(struct example *example, char *line)
{
	char *mark = strstr(line, MARK);

	example->lines++;
	if (mark) {
		*mark = '\0';
		mark += strlen(MARK);
		fg_buf_addf(fg_starts_with(mark, "test ") ? &example->tests : &example->findings,
			    "%ld %s, ", example->lines, mark);
	}
	fg_buf_addf(&example->text, "%s\n", line);
}

static size_t count_failures(const char *name)
{
	char *path = fg_format("tests/unit/lint/%s.txt", name);
	struct example example = { 0 };
	struct fg_lines in;
	size_t failures = 0, examples = 0;

	for (fg_lines_open(&in, path); fg_lines_next(&in);) {
		if (fg_starts_with(in.text, "== ")) {
			failures += finish(&example);
			fg_buf_adds(&example.title, in.text + 3);
			examples++;
		} else {
			add_line(&example, in.text);
		}
	}
	failures += finish(&example);
	fg_lines_close(&in);
	free(path);
	assert_true(examples > 0);
	return failures;
}

TEST(each_rule_fires_on_its_cases_and_no_others)
{
	const struct fg_lint_rule *rule;
	size_t failures = count_failures("languages");

	for (size_t i = 0; (rule = fg_linter_rule(linter, i)); i++)
		failures += count_failures(rule->name);
	assert_int_equal(failures, 0);
}

static const char *const paths[] = { "a.py", "a.go", "a.ts", "a.java",
				     "a.kt", "a.rb", "a.rs", "a.cs" };

static const char *const pieces[] = {
	"{",
	"}",
	"(",
	")",
	"[",
	"\"",
	"'",
	"`",
	"\"\"\"",
	"\\",
	"/",
	"/*",
	"#",
	"${",
	"#{",
	"r#\"",
	"@\"",
	"<<~A",
	"%w[",
	"\n",
	"\n  ",
	"\n\n\n\n",
	" do |",
	" end ",
	":",
	";",
	"=",
	"\xff",
	"@",
	"def test_a():\n ",
	"it('a', () => {",
	"@Test void a() {",
	"it 'a' do\n",
	"func TestA() {",
	"time.sleep(1)\n",
	"sleep 1\n",
	"assert x",
	"x = rand",
	"import ",
	"if ",
	"t = Date.now();",
};

TEST(any_jumble_is_read_safely)
{
	struct fg_buf text = { 0 }, found = { 0 };
	uint64_t seed = 7;

	for (size_t round = 0; round < 800; round++) {
		fg_buf_cut(&text, 0);
		for (uint32_t left = random_below(&seed, 40); left; left--)
			fg_buf_adds(&text, pieces[random_below(&seed, FG_LENGTH(pieces))]);
		if (text.length && round % 5 == 0)
			text.data[random_below(&seed, text.length)] = '\0';
		describe(paths[round % FG_LENGTH(paths)], fg_buf_text(&text), text.length, &found,
			 &found);
	}
	fg_buf_release(&text);
	fg_buf_release(&found);
}

TEST(deep_nesting_and_long_statements_hide_nothing_after_them)
{
	struct fg_buf text = { 0 }, found = { 0 }, listed = { 0 };

	fg_buf_adds(&text, "it('a', async () => {");
	for (int i = 0; i < 4000; i++)
		fg_buf_adds(&text, i < 2000 ? "f(() => {" : "});");
	for (int i = 0; i < 4000; i++)
		fg_buf_adds(&text, i < 2000 ? "g([1, " : "])");
	fg_buf_adds(&text, "\nawait sleep(5)\nexpect(a).toBe(1)\n})\n");
	describe("a.js", text.data, text.length, &found, &listed);
	assert_string_equal(fg_buf_text(&found), "2 sleep info, ");
	fg_buf_release(&text);
	fg_buf_release(&found);
	fg_buf_release(&listed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_rule_fires_on_its_cases_and_no_others),
		cmocka_unit_test(any_jumble_is_read_safely),
		cmocka_unit_test(deep_nesting_and_long_statements_hide_nothing_after_them),
	};

	linter = fg_linter_new("tests/unit/lint");
	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	fg_linter_free(linter);
	return failures;
}
