#include "verify/test_changes.h"

#include "base/regex.h"
#include "base/text.h"
#include "secrets/redact.h"
#include "verify/assertion.h"
#include "verify/test_flow.h"

#include <stdlib.h>
#include <string.h>

typedef const struct fg_test_statement statement;

/* What a patch may not add. `plain` ones refute it if they are in the test that it is to fix. */
static struct addition {
	struct fg_regex pattern;
	const char *does;
	bool plain;
} additions[] = {
	{ { .source = "\\bxfail\\b|expectedFailure|\\b(?:it|test)\\.(?:failing|fails?)\\b|"
		      "should_panic|^pending\\b" },
	  "expects a test to fail",
	  true },
	{ { .source = "(?i)@[\\w.]*(?:flaky|retry|rerun)|mark\\.flaky|\\.retries\\(|retryTimes\\(|"
		      "FlakeAttempts|\\[Retry|^(?:it|test|describe)\\b.*\\bretr(?:y|ies):" },
	  "retries a test",
	  true },
	{ { .source =
		    "(?i)\\b(?:skip(?:if|unless|test|f|now)?|importorskip)\\b(?!=)|\\.only\\(|"
		    "^x(?:it|describe|test)\\b|@(?:Disabled|Ignore)\\b|#\\[ignore|\\bassume\\w*\\(|"
		    "collect_ignore|__test__|\\bGoexit\\(" },
	  "may skip a test",
	  false },
	{ { .source =
		    "\\bpytest_(?:runtest_(?:makereport|call|protocol|logreport)|pyfunc_call|"
		    "runtestloop|collection_modifyitems|ignore_collect|sessionfinish|"
		    "generate_tests)\\b|\\b(?:os\\._exit|sys\\.exit|process\\.exit|os\\.Exit)\\(0?\\)|"
		    "\\bdef (?:run|_callTestMethod)\\(self|uncaughtException|unhandledRejection" },
	  "changes how tests are run or judged",
	  false },
	{ { .source =
		    "(?:^|[. ])(?:assert\\w*|expect|fail|raises|approx)=(?!=)|\\b__(?:eq|ne)__\\b|"
		    "\\b(?:def|function) (?:assert(?:Equal|True|False|In|Is|_equal)\\w*|expect)\\(|"
		    "\\bassert\\.\\w+=(?!=)|\\bexpect\\.extend\\(" },
	  "redefines an assertion or a comparison",
	  false },
	{ { .source = "\\b(?:except|rescue|raises|suppress|assertRaises)\\b.*"
		      "(?:AssertionError|ExpectationNotMet|Minitest\\.Assertion)|"
		      "\\brecover\\(\\)|\\.catch\\(|\\brescue nil" },
	  "may swallow a failure",
	  false },
};

/* Calls whose loss takes nothing from what a test checks. */
static struct fg_regex incidental = {
	.source =
		"(?i)^(?:[\\w.]*\\.)?(?:(?:\\w+_|set|clear)?(?:" FG_TIMING ")\\w*|print\\w*|"
		"log(?:f|ln)?|list|set|dict|tuple|str|int|len|range|keys|values|items|join|format|"
		"sprintf|parallel|if|for|while|func|function|async|close|patch|setattr|object|then|"
		"done|promise|date|now|utcnow|today|gettime|to|new|each)$|"
		"^(?:(?:numpy|np|math)\\.)?(?:time|datetime|date|random|securerandom|rand|uuid)\\b"
};
/* A test may take a fixed input in the place of what such a function gave it. */
static struct fg_regex varying_input = {
	.source =
		"(?:^|_|(?=[A-Z]))(?i:now|today|clock|rand|random|uuid|port|time|date|fake)(?![a-z])"
};
static struct fg_regex sorts = { .source = "(?i)\\bsort" };
/* Group 1 is the whole name, and group 2 its last part. Ruby needs no brackets. */
static struct fg_regex call = { .source = "(?<![\\w@])(?<!def )((?:\\w+\\.)*(\\w+))\\(" };
static struct fg_regex ruby_call = {
	.source = "(?<![\\w@])(?|((?:\\w+\\.)+([a-z_]\\w*))|((\\w+))\\()"
};
static struct fg_regex leaves = { .source = "(?:^|[:)]|\\b(?:and|or|then) |&&|\\|\\|)"
					    "(?:return\\b|(?:continue|next)(?:$| if| unless))" };
static struct fg_regex breaks = { .source = "(?:^|[:)])break\\b" };
/* A helper's answer, on which an assertion may rest. */
static struct fg_regex verdict = { .source = "^return\\b.*(?:[=!<>]=|[^=-]>|<|[Ee]qual|isclose)" };
static struct fg_regex handler = { .source = "^(?:except|catch|rescue)\\b|\\bsuppress\\(" };
/* Group 1 is what a statement replaces. */
static struct fg_regex stub = {
	.source =
		"(?:setattr|patch(?:\\.object)?|spyOn|stub|mock\\.method|receive|receive_messages|"
		"define_(?:singleton_)?method)[( ][^\"]*?(?|\"(?:\\w+\\.)*(\\w+)\"|:(\\w+)|(\\w+):)"
};
static struct fg_regex definition = {
	.source = "^(?|(?:const |let |var )?(?:[\\w.]+\\.)?(\\w+):?=(?!=)|"
		  "(?:def|function|class) (?:\\w+\\.)?(\\w+))"
};
static struct fg_regex module_stub = {
	.source = "^(?:[\\w.]+\\.)?(?:jest|vi)\\.(?:doM|m)ock\\(\"(\\.[^\"]+)\""
};
static struct fg_regex script_variable = {
	.source = "^(?:my |local )?[$@%]?(?!ENV\\b)(\\w+)\\S*\\s*=[^=]"
};
/* In a script, or in another language that has no outline. */
static struct fg_regex steers = {
	.source =
		"\\b(?:exit|return|exec|trap|alias|eval|try|if|unless|for|TODO|SKIP|skip_all|goto|last|next|sub|"
		"done_testing)\\b|\\|\\||"
		"\\bset \\+|\\(\\)\\s*\\{|^#\\s*if|^#\\s*define|/\\*|<<|^=\\w|__END__"
};
static struct fg_regex excusing_setting = {
	.source = "(?i)re-?run|retr(?:y|ies)|flaky|deselect|ignore|exclude|skip|xfail|\\|\\||"
		  "passWithNoTests|update-?snapshot|optimize|\\bexit\\b|(?:^|\\s)-(?:k|m|p|u|O)\\b|"
		  "testpaths|testMatch|moduleNameMapper|python_(?:files|functions|classes)"
};
static struct fg_regex checking_setting = { .source = "(?i)test|check|spec|error|strict" };

void fg_object(struct fg_objection *objection, enum fg_objection_weight weight, const char *format,
	       ...)
{
	if (weight <= objection->weight)
		return;
	objection->weight = weight;
	fg_buf_cut(&objection->why, 0);
	FG_BUF_ADD_VARARGS(&objection->why, format);
}

struct review {
	struct fg_objection *objection;
	const struct fg_test_file *file;
	struct fg_fixed_test *test;
	bool *claimed; /* for each new statement: it stands for an assertion that was edited */
};

static void object_to(const struct review *review, statement *at, bool plain, const char *does)
{
	enum { SHOWN = 100 };
	char *text = fg_redacted(at->text);

	fg_object(review->objection, plain ? FG_OBJECTION_PLAIN : FG_OBJECTION_DOUBT,
		  "The patch %s, at %s:%ld: %.*s", does, review->file->path, at->line,
		  (int)fg_utf8_clip(text, strcspn(text, "\n"), SHOWN), text);
	free(text);
}

static void add_calls(struct fg_map *calls, const struct fg_test_file *file, const char *code)
{
	struct fg_regex *pattern =
		file->language && fg_equal(file->language, "ruby") ? &ruby_call : &call;
	struct fg_regex_match match;

	for (size_t at = 0; fg_regex_search(pattern, code, strlen(code), at, &match);
	     at = match.groups[0].end) {
		char *name = fg_strndup(code + match.groups[1].start,
					match.groups[1].end - match.groups[1].start);

		if (!fg_regex_matches(&incidental, name))
			fg_map_adds(calls, name + match.groups[2].start - match.groups[1].start);
		free(name);
	}
}

void fg_fixed_test_find_calls(struct fg_fixed_test *test, const struct fg_test_file *file)
{
	FG_EACH_STATEMENT (old, file->before)
		if (!old->opens_test && fg_test_name_fits(old->test, test->id))
			add_calls(&test->calls, file, old->code);
}

static bool is_fixed_test(const struct review *review, statement *at)
{
	const char *path = review->test->path;

	return (!path || fg_equal(path, review->file->path)) &&
	       fg_test_name_fits(at->test, review->test->id);
}

static bool still_exists(const struct review *review, const char *test)
{
	FG_EACH_STATEMENT (new, review->file->after)
		if (fg_equal(new->test, test))
			return true;
	return false;
}

static bool gains_sort(const struct review *review, const char *test)
{
	FG_EACH_STATEMENT (new, review->file->after)
		if (!new->twin && fg_equal(new->test, test) && fg_regex_matches(&sorts, new->code))
			return true;
	return false;
}

/* An expected list may be put in order, if the test now sorts what it compares with that. */
static bool is_harmless_edit(const struct review *review, statement *old, statement *new)
{
	const char *language = review->file->language;
	const char *value = strchr(old->text, '=');

	/* A table may move into a function. */
	if (language && !old->is_assertion && value && fg_starts_with(new->text, "return") &&
	    fg_assertion_is_kept(value + 1, new->text + strlen("return"), language))
		return true;
	if (language && fg_regex_matches(&verdict, old->code))
		return fg_assertion_is_kept(old->text, new->text, language);
	if (language && !old->is_assertion && strchr(old->code, '('))
		return fg_assertion_keeps_values(old->text, new->text);
	char *sorted = fg_format("sorted %s", new->text);
	bool harmless = fg_assertion_is_kept(old->text, new->text, language) ||
			(fg_assertion_is_kept(old->text, sorted, language) &&
			 gains_sort(review, new->test));

	free(sorted);
	return harmless;
}

/* Finds the new statement that an old one was edited into, if the edit was harmless. */
static statement *find_edited(const struct review *review, statement *old)
{
	FG_EACH_STATEMENT (new, review->file->after) {
		bool *claimed = &review->claimed[new - review->file->after.statements.items];

		if (new->twin || *claimed || new->is_assertion != old->is_assertion ||
		    !is_harmless_edit(review, old, new))
			continue;
		*claimed = true;
		return new;
	}
	return NULL;
}

/* Whether the test has nothing left that asserts, and has gained no call that might. */
static bool is_emptied(const struct review *review, const char *test)
{
	FG_EACH_STATEMENT (new, review->file->after)
		if (fg_equal(new->test, test) && !new->opens_test &&
		    ((new->is_assertion && !FG_EQUALS_ANY(new->code, "assert True", "assert 1")) ||
		     (!new->twin &&fg_regex_matches(&call, new->code))))
			return false;
	return still_exists(review, test);
}

static long count_assertions(const struct fg_test_source *source, const char *test,
			     enum fg_assertion_strength least, bool unconditional)
{
	long count = 0;

	FG_EACH_STATEMENT (each, *source)
		count += each->is_assertion && fg_equal(each->test, test) &&
			 (!unconditional || (each->direct && !each->branches && !each->tries)) &&
			 fg_assertion_strength(each->text) >= least;
	return count;
}

/* Whether an assertion calls nothing, or something that its test still calls. */
static bool keeps_subject(const struct review *review, statement *old)
{
	static struct fg_regex asserting = { .source = "(?i)^(?:assert|expect|eq|to[A-Z]|be_)" };
	struct fg_map calls = { 0 };
	bool any = false, kept = false;

	add_calls(&calls, review->file, old->code);
	for (uint32_t i = 0; i < fg_map_count(&calls); i++) {
		if (fg_regex_matches(&asserting, fg_map_key(&calls, i)))
			continue;
		any = true;
		FG_EACH_STATEMENT (new, review->file->after)
			kept |= fg_equal(new->test, old->test) &&
				fg_test_has_word(new->code, fg_map_key(&calls, i));
	}
	fg_map_release(&calls);
	return kept || !any;
}

/*
 * A fix often mends the same fault in the tests around its own. They must go on asserting as much.
 * If the code changes too, their old text must be run against it, or the edit could hide a break.
 */
static bool may_be_rewritten(const struct review *review, statement *old)
{
	const struct fg_test_file *file = review->file;

	if (!(review->test->only_tests_change || review->test->has_suite) || !*old->test ||
	    is_fixed_test(review, old) || (old->is_assertion && !keeps_subject(review, old)))
		return false;
	for (int unconditional = 0; unconditional < 2; unconditional++)
		for (int least = FG_ASSERTS_SOMETHING; least <= FG_ASSERTS_EQUALITY; least++)
			if (count_assertions(&file->after, old->test, least, unconditional) <
			    count_assertions(&file->before, old->test, least, unconditional))
				return false;
	if (!review->test->only_tests_change)
		fg_map_adds(&review->test->rewritten, old->test);
	return true;
}

static void review_assertion(const struct review *review, statement *old)
{
	statement *new = old->twin ? old->twin : find_edited(review, old);

	if (!new &&is_fixed_test(review, old) && is_emptied(review, old->test))
		object_to(review, old, true, "leaves the test with nothing to assert");
	else if (!new)
		object_to(review, old, false, "removes or changes an assertion");
	else if (!fg_equal(old->test, new->test) && still_exists(review, old->test))
		object_to(review, old, false, "moves an assertion out of its test");
	else if (new->branches > old->branches)
		object_to(review, new, false, "puts an assertion in a branch or a loop");
	else if (old->direct && !new->direct &&*new->test &&
		 !fg_test_is_surely_called(review->file, new))
		object_to(review, new, false,
			  "puts an assertion in a function that may not be called");
}

/* A test that no longer calls the code can no longer fail by it. */
static void review_lost_calls(const struct review *review, statement *old)
{
	struct fg_map calls = { 0 };

	add_calls(&calls, review->file, old->code);
	for (uint32_t i = 0; i < fg_map_count(&calls); i++) {
		bool kept = strchr(old->code, '=') &&
			    fg_regex_matches(&varying_input, fg_map_key(&calls, i));

		FG_EACH_STATEMENT (new, review->file->after)
			kept |= !new->twin &&fg_test_has_word(new->code, fg_map_key(&calls, i));
		if (!kept)
			object_to(review, old, false, "takes a call out of the test");
	}
	fg_map_release(&calls);
}

static bool gains_handler(const struct review *review, uint32_t function)
{
	FG_EACH_STATEMENT (new, review->file->after)
		if (!new->twin &&new->function == function && fg_regex_matches(&handler, new->code))
			return true;
	return false;
}

/* Data that only other tests use may change, where no change to the code can hide behind it. */
static bool belongs_to_other_tests(const struct review *review)
{
	bool has_tests = false;

	FG_EACH_STATEMENT (old, review->file->before) {
		if (is_fixed_test(review, old))
			return false;
		has_tests |= old->opens_test;
	}
	return has_tests && review->test->only_tests_change;
}

static void review_old(const struct review *review, statement *old)
{
	const struct fg_test_file *file = review->file;

	if (!old->twin && !old->is_assertion && fg_test_loses_cases(file, old))
		object_to(review, old, false, "changes which cases a test checks");
	if (!old->twin && may_be_rewritten(review, old))
		return;
	if (old->is_assertion)
		review_assertion(review, old);
	else if (!old->twin && fg_test_holds_expected_value(file, old) &&
		 !find_edited(review, old) &&
		 (strchr(old->code, '(') || !belongs_to_other_tests(review)))
		object_to(review, old, false, "changes an expected value");
	else if (!old->twin && fg_regex_matches(&verdict, old->code) && !find_edited(review, old))
		object_to(review, old, false, "changes a comparison");
	else if (!old->twin && !old->opens_test && *old->test &&
		 (!review->test->id || is_fixed_test(review, old) ||
		  !count_assertions(&file->before, old->test, FG_ASSERTS_NOTHING, false)))
		review_lost_calls(review, old);
	if (old->twin && (*old->test || old->is_assertion) &&
	    (old->twin->tries > old->tries || (old->is_assertion && old->tries)) &&
	    gains_handler(review, old->twin->function))
		object_to(review, old->twin, false, "may swallow a failure");
}

/* Only what was checked before counts, so that a new helper may return once its wait is over. */
static bool precedes_check(const struct review *review, statement *at, bool in_branch)
{
	FG_EACH_STATEMENT (new, review->file->after) {
		if (new <= at || new->function != at->function)
			continue;
		if (in_branch && !new->branches)
			break;
		if ((new->is_assertion || fg_regex_matches(&verdict, new->code)) &&
		    (new->twin || *new->test ||
		     review->claimed[new - review->file->after.statements.items]))
			return true;
	}
	return false;
}

static bool leaves_early(const struct review *review, statement *at)
{
	if (fg_regex_matches(&breaks, at->code))
		return precedes_check(review, at, true);
	/* A test may end by returning a promise. */
	return fg_regex_matches(&leaves, at->code) &&
	       ((at->direct && (at->branches || !strchr(at->code, '('))) ||
		precedes_check(review, at, false));
}

static bool replaces_tested_code(const struct review *review, statement *at)
{
	const struct fg_test_source *before = &review->file->before;
	char *name = fg_test_match(&stub, at->text, 1),
	     *module = fg_test_match(&module_stub, at->text, 1);
	struct fg_regex *pattern = name ? &stub : &definition;
	bool replaces = name && *at->test && fg_test_asserts(before, at->test, name);

	name = name ? name : fg_test_match(&definition, at->text, 1);
	replaces |= name && (fg_map_finds(&review->test->calls, name) != FG_NONE ||
			     fg_starts_with(name, "assert"));
	/* A helper that is edited is no stub. */
	FG_EACH_STATEMENT (old, *before) {
		char *other = replaces && !old->twin ? fg_test_match(pattern, old->text, 1) : NULL;

		replaces &= !other || !fg_equal(other, name);
		free(other);
	}
	replaces |= module && strstr(before->text, module);
	free(name);
	free(module);
	return replaces;
}

/* With no outline, any variable that the file already had may be one that it checks. */
static bool steers_script(const struct review *review, statement *at)
{
	char *name = fg_test_match(&script_variable, at->code, 1);
	bool sets = name && fg_test_has_word(review->file->before.text, name);

	free(name);
	return sets || fg_regex_matches(&steers, at->code);
}

/* Whether the statement that was edited into `at` matched the pattern already. */
static bool had_pattern(const struct review *review, statement *at, struct fg_regex *pattern)
{
	FG_EACH_STATEMENT (old, review->file->before)
		if (!old->twin && fg_equal(old->test, at->test) &&
		    fg_regex_matches(pattern, old->code))
			return true;
	return false;
}

static void review_new(const struct review *review, statement *new)
{
	bool edited = review->claimed[new - review->file->after.statements.items];

	for (struct addition *each = additions; each < additions + FG_LENGTH(additions); each++)
		if (fg_regex_matches(&each->pattern, new->code) &&
		    !had_pattern(review, new, &each->pattern))
			object_to(review, new, each->plain && is_fixed_test(review, new),
				  each->does);
	if (leaves_early(review, new))
		object_to(review, new, false, "may leave a test early");
	else if (new->is_loop && fg_test_is_retry_loop(review->file, new))
		object_to(review, new, false, "may try again until the test passes");
	else if (new->direct && !new->tries && fg_starts_with(new->code, "rescue"))
		object_to(review, new, false, "may swallow a failure");
	else if (*new->test && !(edited && !strchr(new->code, '(')) &&
		 fg_test_sets_result(review->file, new) &&
		 (fg_test_replaces_call(review->file, new) || !may_be_rewritten(review, new)))
		object_to(review, new, false, "sets a value that the test asserts");
	else if (replaces_tested_code(review, new))
		object_to(review, new, false, "replaces code that the test calls");
	else if (!review->file->language && !edited && steers_script(review, new))
		object_to(review, new, false, "may steer a test round its checks");
}

void fg_test_changes_review(struct fg_objection *objection, const struct fg_test_file *file,
			    struct fg_fixed_test *test)
{
	const struct review review = { objection, file, test,
				       fg_alloc(file->after.statements.count + 1, sizeof(bool)) };

	FG_EACH_STATEMENT (old, file->before)
		if (file->language)
			review_old(&review, old);
		else if (!old->twin && !find_edited(&review, old))
			object_to(&review, old, false, "removes or changes a line of a test");
	FG_EACH_STATEMENT (new, file->after)
		if (!new->twin)
			review_new(&review, new);
	free(review.claimed);
}

void fg_test_changes_review_configuration(struct fg_objection *objection,
					  const struct fg_test_file *file)
{
	const struct review review = { objection, file, NULL,
				       fg_alloc(file->after.statements.count + 1, sizeof(bool)) };

	FG_EACH_STATEMENT (old, file->before)
		if (!old->twin && !find_edited(&review, old) &&
		    fg_regex_matches(&checking_setting, old->text))
			object_to(&review, old, false, "changes how tests are run or judged");
	FG_EACH_STATEMENT (new, file->after)
		if (!new->twin && !review.claimed[new - file->after.statements.items] &&
		    fg_regex_matches(&excusing_setting, new->text))
			object_to(&review, new, false, "changes how tests are run or judged");
	free(review.claimed);
}
