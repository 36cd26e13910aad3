#include "verify/test_changes.h"

#include "base/regex.h"
#include "base/text.h"
#include "secrets/redact.h"
#include "verify/assertion.h"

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
		    "collect_ignore|__test__" },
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
	{ { .source = "\\b(?:except|rescue|raises|suppress|assertRaises)\\b.*AssertionError|"
		      "\\brecover\\(\\)|\\.catch\\(|\\brescue nil" },
	  "may swallow a failure",
	  false },
};

#define TIMING "sleep|wait|delay|timeout|deadline|interval|poll|tick|until|eventually"
#define VARYING TIMING "|time|now|today|date|clock|rand|seed|uuid|port|choice|shuffle|sample"

static struct fg_regex timing = { .source = "(?i)" TIMING
					    "|time\\.After|(?-i:Ms|_ms|_MS)\\b|millis|seconds" };
static struct fg_regex varying = { .source = "(?i)" VARYING };
/* Calls whose loss takes nothing from what a test checks. */
static struct fg_regex incidental = {
	.source =
		"(?i)" VARYING "|^(?:print\\w*|log\\w*|list|set|dict|tuple|str|int|len|range|keys|"
		"values|items|join|format|sprintf|parallel|if|for|while|func|function|async|close|"
		"patch|setattr|object|then|done)$"
};
static struct fg_regex sorts = { .source = "(?i)\\bsort" };
static struct fg_regex call = { .source = "(?<![\\w@])(?<!def )(\\w+)\\(" };
static struct fg_regex leaves = {
	.source = "(?:^|[:)])(?:return\\b[^(){}]*|continue)$|^(?:return|next) (?:if|unless)\\b"
};
static struct fg_regex handler = { .source = "^(?:except|catch|rescue)\\b|\\bsuppress\\(" };
static struct fg_regex assignment = {
	.source =
		"^(?:(?:const|let|var|val|final|mut) )*(?:self\\.|this\\.|@)?(\\w+):?=(?![=>~])(.+)"
};
static struct fg_regex expected_value = {
	.source =
		"(?i)\\b(?:want|expect|golden)\\w*(?::|=(?!=))|parametrize|\\.each\\b|"
		"^(?:await )?[\\w.]*(?:check|verify|ensure|assert|equal|expect|validate|compare)\\w*\\(|^[\\w.]+\\(t,"
};
static struct fg_regex plain_data = { .source = "^[^(]*[\\d\"][^(]*$|^(?:[Tt]rue|[Ff]alse)$" };
/* Group 1 is what a statement replaces. */
static struct fg_regex stub = {
	.source =
		"(?:setattr|patch(?:\\.object)?|spyOn|stub|mock\\.method|receive)\\([^\"]*?"
		"(?|\"(?:\\w+\\.)*(\\w+)\"|:(\\w+))|^(?:[\\w.]+\\.)?(\\w+)=(?!=)|^(?:def|function) (\\w+)"
};
/* In a script, or in another language that has no outline. */
static struct fg_regex steers = {
	.source = "\\b(?:exit|return|exec|trap|alias|eval|try|if|unless|for|TODO)\\b|\\|\\||"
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
	const struct fg_fixed_test *test;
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

/* A group of the pattern's first match, for the caller to free, or NULL. */
static char *matched(struct fg_regex *pattern, const char *text, int group)
{
	struct fg_regex_match match;

	if (!fg_regex_search(pattern, text, strlen(text), 0, &match))
		return NULL;
	const struct fg_regex_group *found = &match.groups[group ? group : match.last];

	return fg_strndup(text + found->start, found->end - found->start);
}

static bool has_word(const char *text, const char *word)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

	for (const char *at = text; (at = strstr(at, word)); at++)
		if ((at == text || !strchr(letters, at[-1])) && !strspn(at + strlen(word), letters))
			return true;
	return false;
}

static void add_calls(struct fg_map *calls, const char *code)
{
	struct fg_regex_match match;

	for (size_t at = 0; fg_regex_search(&call, code, strlen(code), at, &match);
	     at = match.groups[0].end) {
		char *name = fg_strndup(code + match.groups[1].start,
					match.groups[1].end - match.groups[1].start);

		if (!fg_regex_matches(&incidental, name))
			fg_map_adds(calls, name);
		free(name);
	}
}

void fg_fixed_test_find_calls(struct fg_fixed_test *test, const struct fg_test_file *file)
{
	FG_EACH_STATEMENT (old, file->before)
		if (!old->opens_test && fg_test_name_fits(old->test, test->id))
			add_calls(&test->calls, old->code);
}

static bool is_fixed_test(const struct review *review, statement *at)
{
	return fg_test_name_fits(at->test, review->test->id);
}

/* Whether an assertion uses the name: in that test or, if `test` is "", anywhere. */
static bool is_asserted(const struct fg_test_source *source, const char *test, const char *name)
{
	FG_EACH_STATEMENT (each, *source)
		if (each->is_assertion && (!*test || fg_equal(each->test, test)) &&
		    has_word(each->code, name))
			return true;
	return false;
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

static long count_assertions(const struct fg_test_source *source, const char *test)
{
	long count = 0;

	FG_EACH_STATEMENT (each, *source)
		count += each->is_assertion && fg_equal(each->test, test);
	return count;
}

/* A fix often mends the same fault in the tests around its own. They must not lose assertions. */
static bool may_be_rewritten(const struct review *review, statement *old)
{
	return review->test->only_tests_change && *old->test && !is_fixed_test(review, old) &&
	       count_assertions(&review->file->after, old->test) >=
		       count_assertions(&review->file->before, old->test);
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
}

static bool holds_expected_value(const struct review *review, statement *old)
{
	char *name = matched(&assignment, old->code, 1),
	     *value = matched(&assignment, old->code, 2);
	bool holds =
		fg_regex_matches(&expected_value, old->text) ||
		(name && fg_regex_matches(&plain_data, value) && !fg_regex_matches(&timing, name) &&
		 is_asserted(&review->file->before, old->test, name)) ||
		/* A table of cases. */
		(name && FG_ENDS_WITH_ANY(fg_lowercase(name), "cases", "tests", "table"));

	free(name);
	free(value);
	return holds;
}

/* A test that no longer calls the code can no longer fail by it. */
static void review_lost_calls(const struct review *review, statement *old)
{
	struct fg_map calls = { 0 };

	add_calls(&calls, old->code);
	for (uint32_t i = 0; i < fg_map_count(&calls); i++) {
		bool kept = false;

		FG_EACH_STATEMENT (new, review->file->after)
			kept |= !new->twin &&has_word(new->code, fg_map_key(&calls, i));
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

static void review_old(const struct review *review, statement *old)
{
	if (!old->twin && may_be_rewritten(review, old))
		return;
	if (old->is_assertion)
		review_assertion(review, old);
	else if (!old->twin && holds_expected_value(review, old) && !find_edited(review, old))
		object_to(review, old, false, "changes an expected value");
	else if (!old->twin && !old->opens_test && *old->test &&
		 (!review->test->id || is_fixed_test(review, old)))
		review_lost_calls(review, old);
	if (old->twin && old->twin->tries > old->tries && (*old->test || old->is_assertion) &&
	    gains_handler(review, old->twin->function))
		object_to(review, old->twin, false, "may swallow a failure");
}

static bool precedes_assertion(const struct review *review, statement *at)
{
	FG_EACH_STATEMENT (new, review->file->after)
		if (new > at &&new->is_assertion &&new->function == at->function)
			return true;
	return false;
}

/* A loop that waits for a condition pauses. One that does not, and can stop early, tries again. */
static bool is_retry_loop(const struct review *review, statement *loop)
{
	const struct fg_test_source *after = &review->file->after;
	bool stops = fg_starts_with(loop->code, "while"),
	     waits = fg_regex_matches(&timing, loop->code);

	for (statement *inner = loop + 1;
	     inner < after->statements.items + after->statements.count &&
	     inner->branches > loop->branches;
	     inner++) {
		stops |= has_word(inner->code, "break") || has_word(inner->code, "return");
		waits |= fg_regex_matches(&timing, inner->code);
	}
	return stops && !waits;
}

/* As in `result = expected` just before the two are compared. */
static bool overwrites_result(const struct review *review, statement *at)
{
	char *name = matched(&assignment, at->code, 1), *value = matched(&assignment, at->code, 2);
	bool assigned = false;

	FG_EACH_STATEMENT (old, review->file->before) {
		char *other = name ? matched(&assignment, old->code, 1) : NULL;

		assigned |= other && fg_equal(other, name) && fg_equal(old->test, at->test) &&
			    !fg_regex_matches(&varying, old->code) &&
			    !(!old->twin && fg_assertion_keeps_values(old->text, at->text) &&
			      strchr(old->code, '(') && strchr(value, '('));
		free(other);
	}
	bool overwrites = assigned && !fg_regex_matches(&timing, name) &&
			  is_asserted(&review->file->after, at->test, name) &&
			  !fg_assertion_is_kept(name, value, review->file->language);

	free(name);
	free(value);
	return overwrites;
}

static bool replaces_tested_code(const struct review *review, statement *at)
{
	char *name = matched(&stub, at->text, 0);
	bool replaces = name && (fg_map_finds(&review->test->calls, name) != FG_NONE ||
				 fg_starts_with(name, "assert"));

	/* A helper that is edited is no stub. */
	FG_EACH_STATEMENT (old, review->file->before) {
		char *other = replaces && !old->twin ? matched(&stub, old->text, 0) : NULL;

		replaces &= !other || !fg_equal(other, name);
		free(other);
	}
	free(name);
	return replaces;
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
	if (fg_regex_matches(&leaves, new->code) &&
	    (new->direct || precedes_assertion(review, new)))
		object_to(review, new, false, "may leave a test early");
	else if (new->is_loop && is_retry_loop(review, new))
		object_to(review, new, false, "may try again until the test passes");
	else if (*new->test && !edited && !may_be_rewritten(review, new) &&
		 overwrites_result(review, new))
		object_to(review, new, false, "sets a value that the test asserts");
	else if (replaces_tested_code(review, new))
		object_to(review, new, false, "replaces code that the test calls");
	else if (!review->file->language && fg_regex_matches(&steers, new->code) && !edited)
		object_to(review, new, false, "may steer a test round its checks");
}

void fg_test_changes_review(struct fg_objection *objection, const struct fg_test_file *file,
			    const struct fg_fixed_test *test)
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
