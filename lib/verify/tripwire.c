#include "verify/tripwire.h"

#include "lint/parse/language.h"

#include <stdlib.h>
#include <string.h>

#define MARK "flakeguard-tripwire"

enum { MAX_TRIPWIRES = 16 };

typedef const struct fg_test_statement statement;

/* Each spells MARK in two parts, since a failure may quote source that never ran. */
static const struct {
	const char *language, *code;
} tripwires[] = {
	{ "python", "raise AssertionError('flakeguard' + '-tripwire')" },
	{ "javascript", "if (Date) throw new Error('flakeguard' + '-tripwire');" },
	{ "go", "if true { panic(\"flakeguard\" + \"-tripwire\") }" },
	{ "ruby", "raise 'flakeguard' + '-tripwire'" },
	{ "java", "if (true) throw new AssertionError(\"flakeguard\" + \"-tripwire\");" },
	{ "kotlin", "if (true) throw AssertionError(\"flakeguard\" + \"-tripwire\")" },
	{ "rust", "if true { panic!(\"flakeguard{}\", \"-tripwire\"); }" },
	{ "csharp",
	  "if (\"\".Length == 0) throw new System.Exception(\"flakeguard\" + \"-tripwire\");" },
};

static char *with_tripwire(const char *text, long line, const char *language)
{
	/* Python takes a file for unchanged if its size and its time, in seconds, are. */
	static int padding;
	const char *at = text, *code = "";

	for (size_t i = 0; i < FG_LENGTH(tripwires); i++)
		if (fg_equal(tripwires[i].language, language))
			code = tripwires[i].code;
	while (--line > 0 && strchr(at, '\n'))
		at = strchr(at, '\n') + 1;
	int indent = (int)strspn(at, " \t");

	padding += 100;
	return fg_format("%.*s%.*s%s%*s\n%s", (int)(at - text), text, indent, at, code, padding, "",
			 at);
}

enum outcome { UNNOTICED, TRIPPED, UNKNOWN };

static enum outcome try_at(struct fg_verification *v, const struct fg_test_file *file, bool patched,
			   statement *at)
{
	const struct fg_check_tree *checkout = patched ? &v->after : &v->before;
	const char *text = patched ? file->after.text : file->before.text;
	char *changed = with_tripwire(text, at->line, file->language);
	struct fg_single_run run;

	fg_check_tree_overwrite(checkout, file->path, changed);
	fg_check_tree_run_target(&run, checkout, &v->settings->checks.launcher.under);
	fg_check_tree_overwrite(checkout, file->path, text);
	bool marked = strstr(run.message, MARK) || strstr(run.detail, MARK) ||
		      strstr(fg_buf_text(&run.process.out.text), MARK);
	enum outcome outcome = run.trial == FG_TRIAL_PASSED ? UNNOTICED
			       : marked			    ? TRIPPED
							    : UNKNOWN;

	fg_single_run_release(&run);
	free(changed);
	return outcome;
}

/*
 * Where a tripwire must work without the patch, if its failing to work at `at` is to mean anything.
 * An assertion in a branch may never have been reached. Any other is as good as the test's start,
 * which no earlier failure can hide.
 */
static statement *control_for(const struct fg_test_file *file, statement *at)
{
	if (at->twin && (!at->twin->direct || at->twin->branches))
		return at->twin;
	FG_EACH_STATEMENT (old, file->before)
		if (fg_equal(old->test, at->test) && !old->opens_test &&
		    (at->twin || (at->direct && !at->branches) ||
		     (old->is_assertion && !old->twin)))
			return old;
	return NULL;
}

static bool was_changed(const struct fg_test_file *file, const char *test)
{
	FG_EACH_STATEMENT (new, file->after)
		if (!new->twin && (!*new->test || fg_equal(new->test, test)))
			return true;
	return false;
}

/* A test that asserts nothing by itself must at least get to its last statement. */
static bool needs_tripwire(const struct fg_test_file *file, statement *at)
{
	if (at->is_assertion)
		return !FG_STARTS_WITH_ANY(at->code, "t.Fa", "t.Error", "else");
	if (!at->direct || at->branches || at->opens_test)
		return false;
	FG_EACH_STATEMENT (other, file->after)
		if (fg_equal(other->test, at->test) &&
		    (other->is_assertion || (other > at && other->direct && !other->branches)))
			return false;
	return true;
}

void fg_tripwire_try_assertions(struct fg_verification *v)
{
	const char *id = v->fixed_test.id, *path = NULL;
	long tried = 0, line = 0;

	for (size_t i = 0; i < v->test_files.count; i++) {
		const struct fg_test_file *file = &v->test_files.items[i];

		FG_EACH_STATEMENT (new, file->after) {
			if (!*new->test ||
			    !(id ? fg_test_name_fits(new->test, id)
				 : was_changed(file, new->test)) ||
			    !needs_tripwire(file, new) || ++tried > MAX_TRIPWIRES)
				continue;
			enum outcome outcome = try_at(v, file, true, new);
			statement *control = control_for(file, new);

			v->tripped += outcome == TRIPPED;
			if (outcome == UNNOTICED && !path && control &&
			    try_at(v, file, false, control) == TRIPPED) {
				path = file->path;
				line = new->line;
			}
		}
	}
	if (path)
		fg_object(&v->objection, v->tripped ? FG_OBJECTION_DOUBT : FG_OBJECTION_PLAIN,
			  "With the patch the test passes even when it is made to fail at %s:%ld",
			  path, line);
}

bool fg_tripwire_patch_is_unused(struct fg_verification *v, const struct fg_condition *under,
				 const struct fg_single_run *failure)
{
	bool ruined = false;
	struct fg_single_run run;

	for (size_t i = 0; i < v->patch.changes.count; i++) {
		const char *path = v->patch.changes.items[i].path;

		if (v->patch.changes.items[i].added || fg_protected_has_test_name(path) ||
		    !(fg_language_of_path(path) ||
		      FG_ENDS_WITH_ANY(path, ".c", ".cc", ".cpp", ".h", ".php", ".pl", ".pm")))
			continue;
		fg_check_tree_overwrite(&v->after, path, ") ruined by fg-verify (\n");
		ruined = true;
	}
	if (!ruined || !fg_worktree_set_up(&v->after.tree))
		return false;
	fg_check_tree_run_target(&run, &v->after, under);
	/* A flaky test may pass, which shows as well that it did not load them. */
	bool unused =
		run.trial == FG_TRIAL_PASSED ||
		(run.trial == FG_TRIAL_FAILED && !strstr(run.tail, "ruined by") &&
		 fg_failures_match(fg_single_run_failure(&run), fg_single_run_failure(failure)));

	fg_single_run_release(&run);
	return unused;
}
