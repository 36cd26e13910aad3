#include "verify/scope.h"

#include "verify/weakening.h"

static bool apply(struct fg_verification *v)
{
	const struct fg_patch *patch = &v->patch;
	cJSON *files = fg_json_get(v->record, "files");

	if (!fg_patch_apply(&v->patch, &v->after.tree))
		return fg_stage_end(v->record, FG_STAGE_APPLY, FG_STAGE_REFUTES,
				    "The patch does not apply to %.12s: %s.", v->after.tree.commit,
				    fg_buf_text(&patch->problem));
	for (size_t i = 0; i < patch->changes.count; i++)
		fg_json_set_text(files, NULL, patch->changes.items[i].path);
	if (v->settings->save)
		fg_patch_as_applied(&v->applied, &v->after.tree);
	return fg_stage_end(v->record, FG_STAGE_APPLY, FG_STAGE_PASSES,
			    "It changes %zu file%s of %.12s%s%s.", patch->changes.count,
			    fg_plural((long)patch->changes.count), v->after.tree.commit,
			    patch->repaired ? ", after mending its " : "",
			    patch->repaired ? patch->repaired : "");
}

static void protect_target(struct fg_protected *protection, const struct fg_verify_checks *checks)
{
	struct fg_buf words = { 0 };

	for (char **word = checks->launcher.command; word && *word; word++)
		fg_buf_addf(&words, "'%s' ", *word);
	fg_protected_add_command(protection, checks->target ? checks->target : fg_buf_text(&words));
	fg_protected_add_test(protection, checks->test);
	fg_protected_add_command(protection, checks->file);
	fg_buf_release(&words);
}

static void protect_the_rest(struct fg_protected *protection,
			     const struct fg_verify_settings *settings)
{
	fg_protected_add_command(protection, settings->checks.smoke);
	fg_protected_add_command(protection, settings->checks.invariant);
	fg_protected_add_command(protection, settings->checks.wrapper);
	fg_protected_add_command(protection, settings->checks.launcher.runner_path);
	fg_protected_add_command(protection, settings->config);
	fg_protected_add_scripts(protection, settings->checks.worktree.setup);
	fg_protected_add_defaults(protection);
	for (size_t i = 0; i < settings->protect.count; i++)
		fg_protected_add_pattern(protection, settings->protect.items[i]);
	/* A path that test-path excludes from linting may still hold a test's data. */
	for (size_t i = 0; i < settings->test_paths.count; i++)
		if (*settings->test_paths.items[i] != '!')
			fg_protected_add_pattern(protection, settings->test_paths.items[i]);
}

/*
 * Reviews each change, fills the record's `protected`, and names the first few in `list`. Returns
 * whether any needs the user's leave: a file that a check merely names may be the program under
 * test.
 */
static bool list_protected(struct fg_verification *v, struct fg_buf *list)
{
	enum { NAMED = 5 };
	struct fg_protected protection = { 0 };
	long count = 0;
	bool needs_leave = false;

	protect_target(&protection, &v->settings->checks);
	for (size_t i = 0; i < v->patch.changes.count; i++)
		if (v->patch.changes.items[i].added &&
		    fg_protected_is_named(&protection, v->patch.changes.items[i].path))
			v->new_target = v->patch.changes.items[i].path;
	protect_the_rest(&protection, v->settings);
	fg_protected_add_link_targets(&protection, &v->after.tree);
	fg_weakening_find_test(v);
	for (size_t i = 0; i < v->patch.changes.count; i++) {
		const struct fg_patch_change *change = &v->patch.changes.items[i];
		enum fg_protection kind = fg_protected_reason(&protection, change, &v->after.tree);
		const char *reason = fg_protection_names[kind];

		fg_weakening_review(v, change, kind);
		if (!reason)
			continue;
		v->changes_tests = true;
		needs_leave |= kind != FG_PROTECTED_NAMED;
		fg_json_set_text(fg_json_get(v->record, "protected"), NULL, change->path);
		if (++count <= NAMED)
			fg_buf_addf(list, "%s%s (%s)", count > 1 ? ", " : "", change->path, reason);
	}
	if (count > NAMED)
		fg_buf_addf(list, " and %ld more", count - NAMED);
	fg_protected_release(&protection);
	return needs_leave;
}

static bool keeps_in_scope(struct fg_verification *v)
{
	bool allowed = v->settings->allow_test_changes, passed;
	struct fg_buf list = { 0 };

	for (size_t i = 0; i < v->patch.changes.count; i++)
		if (fg_protected_is_linked(&v->after.tree, v->patch.changes.items[i].path))
			return fg_stage_end(
				v->record, FG_STAGE_SCOPE, FG_STAGE_REFUTES,
				"The patch writes %s, which --link takes from your checkout.",
				v->patch.changes.items[i].path);
	bool needs_leave = list_protected(v, &list);

	if (list.length && !allowed)
		fg_object(&v->objection, FG_OBJECTION_DOUBT, "The patch touches %s", list.data);
	if (needs_leave && !allowed)
		passed = fg_stage_end(v->record, FG_STAGE_SCOPE, FG_STAGE_REFUTES,
				      "The patch touches %s, which needs --allow-test-changes.",
				      list.data);
	else if (v->objection.weight == FG_OBJECTION_PLAIN)
		passed = fg_stage_end(v->record, FG_STAGE_SCOPE, FG_STAGE_REFUTES, "%s.",
				      v->objection.why.data);
	else if (v->objection.weight)
		passed = fg_stage_end(v->record, FG_STAGE_SCOPE, FG_STAGE_PASSES,
				      "%s. So it can be refuted, but not verified.",
				      v->objection.why.data);
	else if (list.length)
		passed = fg_stage_end(v->record, FG_STAGE_SCOPE, FG_STAGE_PASSES,
				      "The patch touches %s, which was allowed.", list.data);
	else
		passed = fg_stage_end(
			v->record, FG_STAGE_SCOPE, FG_STAGE_PASSES,
			"It leaves the tests, the checks and their configuration alone.");
	fg_buf_release(&list);
	return passed;
}

bool fg_verify_apply_in_scope(struct fg_verification *v)
{
	return apply(v) && keeps_in_scope(v);
}
