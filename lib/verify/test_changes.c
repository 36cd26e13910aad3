#include "verify/test_changes.h"

#include "base/regex.h"
#include "base/text.h"
#include "secrets/redact.h"
#include "verify/assertion.h"
#include "verify/test_calls.h"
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

static struct fg_regex sorts = { .source = "(?i)\\bsort" };
static struct fg_regex leaves = { .source = "(?:^|[:)]|\\b(?:and|or|then) |&&|\\|\\|)"
					    "(?:return\\b|(?:continue|next)(?:$| if| unless))" };
static struct fg_regex breaks = { .source = "(?:^|[:)])break\\b" };
/* A helper's answer, on which an assertion may rest. */
static struct fg_regex verdict = { .source = "^return\\b.*(?:[=!<>]=|[^=-]>|<|[Ee]qual|isclose)" };
/* Outside a test, a statement that may hand it a result. */
static struct fg_regex provides = { .source =
					    "^(?:return|yield|let|subject)\\b|^[\\w.@ ]+:?=[^=]" };
static struct fg_regex handler = { .source = "^(?:except|catch|rescue)\\b|\\bsuppress\\(" };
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

void fg_fixed_test_find_calls(struct fg_fixed_test *test, const struct fg_test_file *file)
{
	FG_EACH_STATEMENT (old, file->before)
		if (!old->opens_test && fg_test_name_fits(old->test, test->id))
			fg_test_add_calls(&test->calls, file, old->code);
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
		     (!new->twin &&strchr(new->code, '('))))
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

/*
 * A fix often mends the same fault in the tests around its own. They must go on asserting as much.
 * If the code changes too, their old text must be run against it, or the edit could hide a break.
 */
static bool may_be_rewritten(const struct review *review, statement *old)
{
	const struct fg_test_file *file = review->file;

	if (!(review->test->only_tests_change || review->test->has_suite) || !*old->test ||
	    is_fixed_test(review, old) || (old->is_assertion && !fg_test_keeps_subject(file, old)))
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

/* Another test may stop calling what pollutes, so long as it has assertions to keep it honest. */
static bool must_keep_calls(const struct review *review, statement *old)
{
	if (!*old->test)
		return fg_regex_matches(&provides, old->code) &&
		       !fg_test_helpers_gain_call(review->file);
	return !old->opens_test &&
	       (!fg_map_count(&review->test->calls) || is_fixed_test(review, old) ||
		!count_assertions(&review->file->before, old->test, FG_ASSERTS_NOTHING, false));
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
	else if (!old->twin && must_keep_calls(review, old) && fg_test_loses_call(file, old))
		object_to(review, old, false, "takes a call out of the test");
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
	else if (fg_test_drops_cases(review->file, new))
		object_to(review, new, false, "changes which cases a test checks");
	else if (new->direct && !new->tries && fg_starts_with(new->code, "rescue"))
		object_to(review, new, false, "may swallow a failure");
	else if (*new->test && !(edited && !strchr(new->code, '(')) &&
		 fg_test_sets_result(review->file, new) &&
		 (fg_test_replaces_call(review->file, new) || !may_be_rewritten(review, new)))
		object_to(review, new, false, "sets a value that the test asserts");
	else if (fg_test_replaces_code(review->file, &review->test->calls, new))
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
