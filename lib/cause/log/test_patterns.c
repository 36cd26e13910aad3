/* How each framework prints a failure, and the id that its JUnit report would lead to. */
#include "cause/log/test_finder.h"

#include <stdlib.h>
#include <string.h>

enum { SOON = 4, WITHIN_A_TRACE = 200 };

static struct fg_regex next_text = { .source = "^\\s*(?<message>\\S.*)" };

/* In place, so `with` is no longer than `old`. */
static void replace(char *text, const char *old, const char *with)
{
	char *to = text;

	while (*text) {
		if (!fg_starts_with(text, old)) {
			*to++ = *text++;
			continue;
		}
		text += strlen(old);
		for (const char *at = with; *at;)
			*to++ = *at++;
	}
	*to = '\0';
}

/* tests/test_cart.py is tests.test_cart. */
static void add_module(struct fg_buf *out, const char *file)
{
	const char *extension = strrchr(file, '.');

	for (const char *at = file; *at && at != extension; at++)
		fg_buf_addc(out, *at == '/' || *at == '\\' ? '.' : *at);
}

/* With a `message` pattern, the test's message is in one of the next `lines`. */
static void fail(struct fg_test_finder *finder, const char *group,
		 const struct fg_test_parts *parts, struct fg_regex *message, long lines)
{
	char *title = fg_format("%s\n%s", group, parts->name);

	fg_test_finder_add(finder, group, parts->name, parts, title);
	if (message)
		fg_test_finder_await_message(finder, title, message, lines);
	free(title);
}

static void plain(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	fail(finder, parts->group, parts, NULL, 0);
}

static void then_message(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	fail(finder, parts->group, parts, &next_text, SOON);
}

static void recovered(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	fg_test_finder_add_recovered(finder, parts->group, parts->name);
}

static void pytest(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	struct fg_buf group = { 0 };

	add_module(&group, parts->file);
	replace(parts->group, "::", ".");
	fg_buf_adds(&group, parts->group);
	fail(finder, fg_buf_text(&group), parts, NULL, 0);
	fg_buf_release(&group);
}

static void unittest(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	static struct fg_regex thrown = { .source = "^(?<message>[\\w.]+(?:: .*)?)$" };

	fail(finder, parts->group, parts, &thrown, WITHIN_A_TRACE);
}

/* testify leaves the first line empty. The next test or package ends the search. */
static struct fg_regex go_message = {
	.source = "^\\s+(?:Error: +|(?=\\w+\\.go:\\d+: ))(?<message>.+)|^(?:===|ok|FAIL)"
};

static void go_output(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	if (finder->line == finder->answered_at || finder->line == finder->go_answered_at + 1) {
		finder->go_answered_at = finder->line;
		return;
	}
	fg_buf_set(&finder->go_output, parts->message);
	finder->go_output_at = finder->line;
}

static char *go_title(const struct fg_test_finder *finder, const char *name)
{
	return fg_format("%ld\n%s", finder->go_packages, name);
}

/* What a test said comes before this line under -v, and otherwise after it. */
static void go_test(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	char *title = go_title(finder, parts->name);

	if (finder->go_output_at == finder->line - 1)
		fg_test_finder_set_message(finder, title, fg_buf_text(&finder->go_output));
	fg_test_finder_await_message(finder, title, &go_message, SOON);
	if (finder->go_tests.count < FG_FAILED_TESTS_LIMIT && strlen(parts->name) < 500)
		fg_strings_add(&finder->go_tests, parts->name);
	free(title);
}

/* The package is named only after its tests. */
static void go_package(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	for (size_t i = 0; i < finder->go_tests.count; i++) {
		char *title = go_title(finder, finder->go_tests.items[i]);

		fg_test_finder_add(finder, parts->group, finder->go_tests.items[i], parts, title);
		free(title);
	}
	finder->go_packages += finder->go_tests.count > 0;
	fg_strings_release(&finder->go_tests);
}

/* Its summary shortens the package's path, so Go's own lines are better where there are any. */
static void gotestsum(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	if (!finder->go_packages)
		fail(finder, parts->group, parts, &go_message, SOON);
}

static void jest_file(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	fg_buf_set(&finder->jest_file, parts->file);
}

/* jest-junit gives the whole title as both the class and the name. */
static void jest(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	struct fg_test_parts placed = *parts;

	if (!finder->jest_file.length)
		return;
	replace(parts->name, " › ", " ");
	placed.file = finder->jest_file.data;
	fail(finder, parts->name, &placed, &next_text, SOON);
}

static void vitest(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	fail(finder, parts->file, parts, &next_text, SOON);
}

static void mocha_list(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	(void)parts;
	fg_buf_cut(&finder->mocha_title, 0);
	fg_test_finder_open_list(finder, FG_MOCHA_LIST, WITHIN_A_TRACE);
}

/* "1) Cart", then a line for each inner group, then "adds:". */
static void mocha_line(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	struct fg_buf *title = &finder->mocha_title;
	bool first = *parts->status, last = *parts->message;

	if (first)
		mocha_list(finder, parts);
	else if (!finder->in_mocha_title || title->length > 1000)
		return;
	finder->in_mocha_title = !last;
	*parts->message = '\0';
	if (!last) {
		fg_buf_addf(title, "%s%s", title->length ? " " : "", parts->name);
		return;
	}
	fail(finder, fg_buf_text(title), parts, &next_text, SOON);
}

static void rspec_list(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	(void)parts;
	fg_test_finder_open_list(finder, FG_RSPEC_LIST, WITHIN_A_TRACE);
}

static void rspec_detail(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	static struct fg_regex message_line = {
		.source = "^\\s*+(?!Failure/Error:|\\S+:$)(?<message>.+)"
	};

	rspec_list(finder, parts);
	fg_test_finder_await_message(finder, parts->name, &message_line, SOON);
}

static void rspec(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	struct fg_buf group = { 0 };

	add_module(&group, parts->file);
	fg_test_finder_add(finder, fg_buf_text(&group), parts->name, parts, parts->name);
	fg_buf_release(&group);
}

static void minitest_heading(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	finder->list_status = *parts->status == 'E' ? FG_ERROR : FG_FAIL;
	fg_test_finder_open_list(finder, FG_MINITEST_LIST, 1);
}

static void minitest(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	struct fg_test_parts judged = *parts;

	judged.status = finder->list_status == FG_ERROR ? "E" : "";
	then_message(finder, &judged);
}

static void surefire_class(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	fg_buf_set(&finder->java_class, parts->group);
}

static void surefire_method(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	if (finder->java_class.length)
		fail(finder, finder->java_class.data, parts, &next_text, SOON);
}

static void surefire_flakes(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	(void)parts;
	fg_test_finder_open_list(finder, FG_SUREFIRE_FLAKES, WITHIN_A_TRACE);
}

static void end_list(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	(void)parts;
	finder->list_until = 0;
}

static void gradle(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	replace(parts->group, " > ", "$");
	then_message(finder, parts);
}

/* As nextest names a binary: the crate for unit tests, else the crate and the file. */
static void cargo_binary(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	bool unit = *parts->status;

	if (unit)
		fg_buf_set(&finder->rust_crate, parts->name);
	fg_buf_set(&finder->rust_binary, fg_buf_text(&finder->rust_crate));
	if (!unit)
		fg_buf_addf(&finder->rust_binary, "%s%s", finder->rust_crate.length ? "::" : "",
			    parts->name);
}

static void rust_test(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	fg_test_finder_add(finder, *parts->group ? parts->group : fg_buf_text(&finder->rust_binary),
			   parts->name, parts, parts->name);
}

static void rust_panic(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	fg_test_finder_set_message(finder, parts->name, parts->message);
	fg_test_finder_await_message(finder, parts->name, &next_text, 1);
}

static void ctest_list(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	(void)parts;
	fg_test_finder_open_list(finder, FG_CTEST_LIST, 2);
}

static void ctest(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	ctest_list(finder, parts);
	if (!fg_equal(parts->message, "Not Run"))
		fail(finder, parts->name, parts, NULL, 0);
}

static void dotnet(struct fg_test_finder *finder, struct fg_test_parts *parts)
{
	static struct fg_regex message_line = { .source =
							"^\\s*+(?!Error Message:)(?<message>.+)" };

	fail(finder, parts->group, parts, &message_line, SOON);
}

#define IN_LIST(list, handler, pattern)                                                            \
	{                                                                                          \
		list, handler,                                                                     \
		{                                                                                  \
			.source = "^" pattern                                                      \
		}                                                                                  \
	}
#define ANYWHERE(handler, pattern) IN_LIST(FG_NO_LIST, handler, pattern)

#define PYTEST_ID                                                                                  \
	"(?<file>[^\\s:]++(?<=\\.py))(?<group>(?:::\\w++(?=::))*+)::(?<name>[\\w.]++(?:\\[.*?\\])?)"
#define PYTEST_STATUS "(?<status>FAILED|ERROR)"
#define SCRIPT "(?<file>\\S+\\.[cm]?[jt]sx?)"
#define MAVEN "(?:\\[(?:ERROR|WARNING|INFO)\\] )?+"
#define JAVA_METHOD "(?<name>[\\w$]++(?:[({\\[].*?)?)"
#define ELAPSED " +(?:-- )?Time elapsed: .*<<< (?<status>FAILURE|ERROR)!$"
#define NEXTEST " +\\[[^\\]]*\\] +(?:\\([^)]*\\) +)?(?<group>\\S+) +(?<name>\\S+)$"

struct fg_test_pattern fg_test_patterns[] = {
	ANYWHERE(pytest, "(?:\\[gw\\d+\\] (?:\\[ *\\d+%\\] )?)?" PYTEST_STATUS " " PYTEST_ID
			 "(?: - (?<message>.*))?$"),
	ANYWHERE(pytest, PYTEST_ID " " PYTEST_STATUS "(?: +\\[ *\\d+%\\])?$"),
	ANYWHERE(pytest, "(?<status>ERROR) (?<file>\\S+\\.py)(?: - (?<message>.*))?$"),
	ANYWHERE(unittest,
		 "(?<status>FAIL|ERROR): (?<name>\\w+) \\((?<group>[\\w.]+?)(?:\\.\\k<name>)?\\)"),

	ANYWHERE(go_test, "\\s*--- FAIL: (?<name>\\S+) \\(\\d"),
	ANYWHERE(go_package, "FAIL\\s+(?<group>\\S+)\\s+\\d+\\.\\d+s$"),
	ANYWHERE(gotestsum, "=== FAIL: (?:\\.|(?<group>\\S+)) (?<name>\\S+) \\("),
	ANYWHERE(go_output, "\\s+(?<message>\\w+_test\\.go:\\d+: .+)"),
	ANYWHERE(
		plain,
		"\\{.*\"Action\":\"fail\",\"Package\":\"(?<group>[^\"]+)\",\"Test\":\"(?<name>[^\"\\\\]+)\""),

	ANYWHERE(vitest, " *FAIL +(?:\\S+ +)?" SCRIPT " > (?<name>.+)"),
	ANYWHERE(jest_file, " *FAIL +(?:\\S+ +)?" SCRIPT "(?: \\(.*\\))?$"),
	ANYWHERE(jest,
		 "  ● (?!Console$|Test suite failed to run|Cannot log after|process\\.exit called"
		 "|\\w+ (?:Warning|Error):?$)(?<name>\\S.*)"),
	ANYWHERE(mocha_list, "  [1-9]\\d* failing$"),
	IN_LIST(FG_MOCHA_LIST, mocha_line,
		"(?:  (?<status>\\d+)\\) ?| {5,}+)(?<name>.*?)(?<message>:?)$"),

	ANYWHERE(rspec_list, "Failures:$"),
	IN_LIST(FG_RSPEC_LIST, rspec_detail, "  \\d+\\) (?<name>.+)"),
	ANYWHERE(rspec, "rspec '?\\./(?<file>\\S+?\\.rb)(?::\\d+|\\[[\\d:]+\\])'? # (?<name>.+)"),
	ANYWHERE(minitest_heading, " *(?:\\d+\\) )?(?<status>Failure|Error):$"),
	IN_LIST(FG_MINITEST_LIST, minitest,
		"(?<group>[^#]+)#(?<name>test_.*?)(?: \\[(?<file>.*)\\])?:$"),

	ANYWHERE(surefire_class, MAVEN "Tests run: .*<<< \\w+! -+ in (?<group>\\S+)$"),
	ANYWHERE(then_message, MAVEN
		 "(?<name>[\\w$]++(?:\\[.*\\])?)\\((?<group>(?:[a-z]\\w*\\.)+[\\w$]+)\\)" ELAPSED),
	ANYWHERE(then_message, MAVEN "(?<group>[\\w.$]+)\\.(?=[a-z_])" JAVA_METHOD ELAPSED),
	ANYWHERE(surefire_method, MAVEN JAVA_METHOD ELAPSED),
	ANYWHERE(surefire_flakes, MAVEN "Flakes:$"),
	IN_LIST(FG_SUREFIRE_FLAKES, end_list, MAVEN "Tests run: "),
	IN_LIST(FG_SUREFIRE_FLAKES, recovered,
		MAVEN "(?<group>[\\w.$]+)\\.(?<name>[\\w$]++(?:\\(.*\\))?(?:\\[.*\\])?)$"),
	ANYWHERE(gradle,
		 "(?:Gradle Test Run .*? > Gradle Test Executor \\d+ > )?"
		 "(?<group>[\\w.$]++(?: > [A-Z][\\w$]*+(?= > ))*) > (?:.* > )?(?<name>.+) FAILED$"),

	ANYWHERE(cargo_binary,
		 " +Running (?<status>unittests )?.*[/\\\\]deps[/\\\\](?<name>\\w+)-[0-9a-f]{16}"),
	ANYWHERE(cargo_binary, " +(?<status>Doc-tests) (?<name>\\S+)$"),
	ANYWHERE(rust_test, "test (?<name>\\S.*?)(?: - should panic)? \\.\\.\\. FAILED$"),
	ANYWHERE(rust_test, " *(?:TRY \\d+ )?(?:FAIL|SIG[A-Z]+|ABORT|TIMEOUT)" NEXTEST),
	ANYWHERE(recovered, " *FLAKY \\d+/\\d+" NEXTEST),
	ANYWHERE(rust_panic,
		 " *thread '(?<name>[^']+)' (?:\\(\\d+\\) )?panicked at (?:'(?<message>.*)', )?"),

	ANYWHERE(ctest_list, "The following tests FAILED:$"),
	IN_LIST(FG_CTEST_LIST, ctest,
		"\\s+\\d+ - (?<name>.+) \\((?<message>[^()]+)\\)(?: +[^()]*)?$"),
	ANYWHERE(
		dotnet,
		"  Failed (?:(?<group>[\\w.+`]+)\\.)?(?<name>\\w+(?: ?\\(.*\\))?) \\[[<\\d][^\\]]*\\]$"),
	{ 0 }
};
