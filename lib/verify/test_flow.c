#include "verify/test_flow.h"

#include "base/text.h"
#include "verify/assertion.h"

#include <stdlib.h>
#include <string.h>

typedef const struct fg_test_statement statement;

static struct fg_regex timing = { .source = "(?i)(?<!a)(?:" FG_TIMING
					    ")|time\\.After|(?-i:Ms|_ms|_MS)\\b|millis|seconds" };
/* The standard libraries' clocks and dice. The project's own may be what is under test. */
static struct fg_regex varying = {
	.source = "\\b(?:time|datetime|date|timezone|random|rand|uuid|secrets|Date|Time|DateTime|"
		  "SecureRandom|Random|performance)[.(]|\\bMath\\.random|\\bnew Date\\b|\\bnow\\("
};
static struct fg_regex assignment = {
	.source =
		"^(?:(?:const|let|var|val|final|mut) )*(?:self\\.|this\\.|@)?(\\w+):?=(?![=>~])(.+)"
};
/* Group 1 is a variable that is changed in place, or along with others. */
static struct fg_regex mutation = {
	.source = "^(?|(?:del |delete[ (]|Object\\.assign\\(|copy\\(|setattr\\()(\\w+)|"
		  "(\\w+)(?:[.\\[]|[-+*/%|&]+=|<<|,[\\w,]+=))"
};
static struct fg_regex settles = { .source = "(?i)sort|" FG_TIMING
					     "|\\.(?:join|flush|close|stop|sync|reload|refresh)" };
static struct fg_regex expected_value = {
	.source =
		"(?i)\\b(?:want|expect|golden)\\w*(?::|=(?!=))|parametrize|\\bparams=|\\.each\\b|"
		"^(?:await )?[\\w.]*(?:check|verify|ensure|assert|equal|expect|validate|compare)\\w*\\(|^[\\w.]+\\(t,"
};
static struct fg_regex plain_data = { .source = "^[^(]*[\\d\"][^(]*$|^(?:[Tt]rue|[Ff]alse)$" };
static struct fg_regex rounds = {
	.source = "(?i)round|floor|ceil|trunc|clamp|toFixed|slice|\\b(?:min|max)\\("
};
static struct fg_regex shortens = {
	.source = "^del\\b|\\.(?:pop|remove|clear|shift|splice|delete|reject|select|length=)"
};
static struct fg_regex sample_size = { .source = "(?i)sample|iteration|trial|draws" };
static struct fg_regex lists_cases = { .source = "parametrize|\\bparams=|\\.each\\b" };
static struct fg_regex calls_back = {
	.source = "(?i)^(?!def |function |const |let |var |\\w+:?=).*(?:" FG_TIMING
		  "|freeze|travel|timers|zone|\\bwith|synctest|\\bact\\(|\\.then\\()"
};

char *fg_test_match(struct fg_regex *pattern, const char *text, int group)
{
	struct fg_regex_match match;

	if (!fg_regex_search(pattern, text, strlen(text), 0, &match))
		return NULL;
	const struct fg_regex_group *found = &match.groups[group ? group : match.last];

	return fg_strndup(text + found->start, found->end - found->start);
}

bool fg_test_has_word(const char *text, const char *word)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

	for (const char *at = text; (at = strstr(at, word)); at++)
		if ((at == text || !strchr(letters, at[-1])) && !strspn(at + strlen(word), letters))
			return true;
	return false;
}

bool fg_test_asserts(const struct fg_test_source *source, const char *test, const char *name)
{
	FG_EACH_STATEMENT (each, *source)
		if (each->is_assertion && (!*test || fg_equal(each->test, test)) &&
		    fg_test_has_word(each->code, name))
			return true;
	return false;
}

static statement *end_of(const struct fg_test_source *source)
{
	return source->statements.items + source->statements.count;
}

/* Whether the statement was edited into one that has as many values, or only larger numbers. */
static bool has_successor(const struct fg_test_file *file, statement *old, bool larger)
{
	char *name = fg_test_match(&assignment, old->code, 1);
	bool found = false;

	FG_EACH_STATEMENT (new, file->after) {
		if (new->twin || found)
			continue;
		char *other = fg_test_match(&assignment, new->code, 1);

		if (larger)
			found = fg_assertion_only_grows(old->text, new->text);
		else if (name ? fg_starts_with(new->code, "return") ||
					 (other && fg_equal(name, other))
			      : new->is_loop == old->is_loop && fg_equal(new->test, old->test))
			found = fg_assertion_keeps_values(old->text, new->text);
		free(other);
	}
	free(name);
	return found;
}

bool fg_test_holds_expected_value(const struct fg_test_file *file, statement *old)
{
	char *name = fg_test_match(&assignment, old->code, 1),
	     *value = fg_test_match(&assignment, old->code, 2);
	bool holds =
		fg_regex_matches(&expected_value, old->text) ||
		(name && fg_regex_matches(&plain_data, value) && !fg_regex_matches(&timing, name) &&
		 !(fg_regex_matches(&sample_size, name) && has_successor(file, old, true)) &&
		 fg_test_asserts(&file->before, old->test, name)) ||
		/* A table of cases. */
		(name && FG_ENDS_WITH_ANY(fg_lowercase(name), "cases", "tests", "table"));

	free(name);
	free(value);
	return holds;
}

/* Whether it opens a branch or a loop with an assertion in it. */
static bool guards_assertion(const struct fg_test_source *source, statement *at)
{
	for (statement *inner = at + 1; inner < end_of(source) && inner->branches > at->branches;
	     inner++)
		if (inner->is_assertion)
			return true;
	return false;
}

static char *changed_variable(statement *at)
{
	char *name = fg_test_match(&assignment, at->code, 1);

	return name ? name : fg_test_match(&mutation, at->code, 1);
}

static bool feeds_cases(const struct fg_test_source *source, statement *at)
{
	char *name = changed_variable(at);
	bool feeds = false;

	FG_EACH_STATEMENT (user, *source)
		feeds |= name && user != at && (!*at->test || fg_equal(user->test, at->test)) &&
			 fg_test_has_word(user->code, name) &&
			 (fg_regex_matches(&lists_cases, user->code) ||
			  (user->is_loop && guards_assertion(source, user)));
	free(name);
	return feeds;
}

bool fg_test_loses_cases(const struct fg_test_file *file, statement *old)
{
	if (!guards_assertion(&file->before, old))
		return fg_regex_matches(&assignment, old->code) &&
		       feeds_cases(&file->before, old) && !has_successor(file, old, true) &&
		       !has_successor(file, old, false);
	FG_EACH_STATEMENT (new, file->after)
		if (!new->twin && fg_assertion_is_kept(old->text, new->text, file->language))
			return false;
	return !old->is_loop || !has_successor(file, old, true);
}

/* An expression without the arguments of its calls, for the caller to free. */
static char *without_arguments(const char *code)
{
	struct fg_buf out = { 0 };
	int depth = 0;

	for (const char *at = code; at && *at; at++) {
		depth -= *at == ')';
		if (depth <= 0)
			fg_buf_add(&out, at, 1);
		depth += *at == '(';
	}
	return fg_buf_take(&out);
}

/* Whether `new` still takes its value from where `old` did, though perhaps for another input. */
static bool has_same_source(const struct fg_test_file *file, statement *old, statement *new)
{
	char *values[] = { fg_test_match(&assignment, old->code, 2),
			   fg_test_match(&assignment, new->code, 2) };
	char *before = without_arguments(values[0]), *after = without_arguments(values[1]);
	bool same = fg_assertion_is_kept(old->text, new->text, file->language) ||
		    fg_assertion_only_grows(old->text, new->text) ||
		    (strchr(before, '(') && fg_assertion_is_kept(before, after, file->language) &&
		     (!fg_regex_matches(&rounds, old->code) ||
		      fg_assertion_keeps_values(old->text, new->text)));

	free(values[0]);
	free(values[1]);
	free(before);
	free(after);
	return same;
}

/* As in `result = expected` just before the two are compared. */
static bool overwrites(const struct fg_test_file *file, statement *at, const char *name)
{
	char *value = fg_test_match(&assignment, at->code, 2);
	bool known = false, had_value = false;

	FG_EACH_STATEMENT (old, file->before) {
		char *other = fg_test_match(&assignment, old->code, 1);
		bool local = fg_equal(old->test, at->test), sets = other && fg_equal(other, name);

		/* It may be a parameter, a loop's variable, or a constant of the file. */
		had_value |= local &&
			     (old->opens_test || (old->is_loop && old->twin && old->twin < at)) &&
			     fg_test_has_word(old->code, name);
		had_value |= sets && !*old->test && fg_regex_matches(&plain_data, value) &&
			     !fg_equal(old->text, at->text);
		had_value |= sets && local && !fg_regex_matches(&varying, old->code) &&
			     (old->twin || !has_same_source(file, old, at));
		known |= sets && local;
		free(other);
	}
	/* A new variable that takes its value from the other side of the comparison. */
	had_value |= !known && !strpbrk(value, "([{") &&
		     fg_test_asserts(&file->before, at->test, name) &&
		     fg_test_asserts(&file->before, at->test, value);
	had_value &= !fg_assertion_is_kept(name, value, file->language);
	free(value);
	return had_value;
}

/* As in `del result["id"]`, after the test has got its result and before it looks at it. */
static bool mutates(const struct fg_test_file *file, statement *at, const char *name)
{
	statement *next = at;
	bool assigned = false;

	while (next < end_of(&file->after) && !next->twin)
		next++;
	if (next == end_of(&file->after) || !next->is_assertion || !fg_equal(next->test, at->test))
		return false;
	for (statement *old = file->after.statements.items; old < at; old++) {
		char *other = fg_equal(old->test, at->test)
				      ? fg_test_match(&assignment, old->code, 1)
				      : NULL;

		assigned |= other && fg_equal(other, name);
		free(other);
	}
	return assigned && !fg_regex_matches(&settles, at->code);
}

bool fg_test_drops_cases(const struct fg_test_file *file, statement *at)
{
	char *name = fg_test_match(&assignment, at->code, 1);
	bool drops = !name && fg_regex_matches(&shortens, at->code);

	FG_EACH_STATEMENT (old, file->before) {
		char *other = name && fg_equal(old->test, at->test)
				      ? fg_test_match(&assignment, old->code, 1)
				      : NULL;

		drops |= other && fg_equal(name, other) && !fg_regex_matches(&settles, at->code) &&
			 (old->twin || (strchr(old->code, '(') && !has_same_source(file, old, at)));
		free(other);
	}
	free(name);
	return drops && feeds_cases(&file->after, at);
}

bool fg_test_sets_result(const struct fg_test_file *file, statement *at)
{
	char *assigned = fg_test_match(&assignment, at->code, 1);
	char *name = assigned ? assigned : fg_test_match(&mutation, at->code, 1);
	bool sets = name && !at->is_assertion && !fg_regex_matches(&timing, name) &&
		    fg_test_asserts(&file->after, at->test, name) &&
		    (assigned ? overwrites(file, at, name) : mutates(file, at, name));

	free(name);
	return sets;
}

bool fg_test_replaces_call(const struct fg_test_file *file, statement *at)
{
	char *name = strchr(at->code, '(') ? NULL : fg_test_match(&assignment, at->code, 1);
	bool replaces = false;

	FG_EACH_STATEMENT (old, file->before)
		replaces |= name && !old->is_assertion && !old->opens_test &&
			    fg_equal(old->test, at->test) && strchr(old->code, '(') &&
			    fg_test_has_word(old->code, name);
	free(name);
	return replaces;
}

/* A loop that waits for a condition pauses. One that does not, and can stop early, tries again. */
bool fg_test_is_retry_loop(const struct fg_test_file *file, statement *loop)
{
	bool stops = FG_STARTS_WITH_ANY(loop->code, "while", "until") ||
		     (fg_starts_with(loop->code, "for ") && fg_equal(file->language, "go") &&
		      !strchr(loop->code, ';') && !fg_test_has_word(loop->code, "range")),
	     waits = !fg_starts_with(loop->code, "until") && fg_regex_matches(&timing, loop->code);

	for (statement *inner = loop + 1;
	     inner < end_of(&file->after) && inner->branches > loop->branches; inner++) {
		stops |= fg_test_has_word(inner->code, "break") ||
			 fg_test_has_word(inner->code, "return");
		waits |= fg_regex_matches(&timing, inner->code);
	}
	return stops && !waits;
}

bool fg_test_is_surely_called(const struct fg_test_file *file, statement *at)
{
	while (at > file->after.statements.items && !at->direct)
		at--;
	return fg_regex_matches(&calls_back, at->code);
}
