#include "screen/inputs/policy.h"

#include "base/glob.h"
#include "config/checkout.h"
#include "config/options.h"
#include "io/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With no settings read, the usual file still matters: the change may have deleted it. */
static const char *config_of(const struct fg_screen_policy *policy)
{
	if (policy->config_path)
		return policy->config_path;
	return fg_exists(FG_CONFIG_PATH) ? NULL : FG_CONFIG_PATH;
}

/* `root` is the real path of the list. */
static bool is_in_list(const char *root, const char *real)
{
	const char *inner = fg_path_inside(real, root);
	char *parts = fg_strdup(inner ? inner : ""), *rest = parts;
	bool listed = inner;

	for (const char *part; listed && (part = strsep(&rest, "/"));)
		listed = !fg_quarantine_ignores_file(part);
	free(parts);
	return listed;
}

bool fg_screen_policy_has_file(const struct fg_screen_policy *policy, const char *real)
{
	char *config = fg_path_real(policy->config_path ? policy->config_path : FG_CONFIG_PATH);
	char *list = fg_path_real(policy->list_path);
	bool held = fg_equal(real, config) || is_in_list(list, real);

	free(list);
	free(config);
	return held;
}

/*
 * Checks the name as well as the real path: a link in the list's folder must not make its target
 * part of the list.
 */
static bool is_policy_only(const struct fg_screen_policy *policy, const char *path)
{
	char *real = fg_changeset_real_path(policy->change, path);
	char *named =
		*path == '/' ? fg_strdup(real) : fg_format("%s/%s", policy->change->root, path);
	bool only =
		fg_screen_policy_has_file(policy, real) && fg_screen_policy_has_file(policy, named);

	free(named);
	free(real);
	return only;
}

static void read_old_lines(struct fg_screen_policy *policy, const char *old_list, const char *path)
{
	char *named = fg_format("%s/%s", policy->change->root, path);
	char *name = fg_format("%s at %.12s", path, policy->change->base);
	struct fg_buf text = { 0 };

	if (is_in_list(old_list, named) && fg_changeset_old_blob(policy->change, path, &text))
		fg_quarantine_parse(&policy->before, name, fg_buf_text(&text));
	fg_buf_release(&text);
	free(name);
	free(named);
}

void fg_screen_policy_read(struct fg_screen_policy *policy)
{
	const char *config = config_of(policy);

	fg_quarantine_read(&policy->list, policy->list_path);
	fg_changeset_add_ignored(policy->change, policy->list_path);
	if (policy->config_path)
		fg_changeset_add_ignored(policy->change, policy->config_path);
	for (size_t i = 0; i < policy->change->paths.count && !policy->changes_code; i++)
		policy->changes_code = !is_policy_only(policy, policy->change->paths.items[i]);
	policy->edits_config = config && fg_changeset_alters(policy->change, config);
	if (!policy->changes_code)
		return;
	policy->config_changed = policy->edits_config;
	/* By a new link, the change could otherwise pass off any old file as the old list. */
	char *old_list = fg_changeset_old_path(policy->change, policy->list_path);

	for (size_t i = 0; i < policy->change->paths.count && policy->change->base; i++)
		read_old_lines(policy, old_list, policy->change->paths.items[i]);
	free(old_list);
}

void fg_screen_policy_release(struct fg_screen_policy *policy)
{
	fg_quarantine_release(&policy->list);
	fg_quarantine_release(&policy->before);
}

const struct fg_quarantine_line *fg_screen_policy_match(const struct fg_screen_policy *policy,
							const char *test, const char *cell,
							const struct fg_quarantine_failure *failure)
{
	const struct fg_quarantine_line *line =
		fg_quarantine_match(&policy->list, test, cell, failure);

	if (!line || !policy->changes_code ||
	    fg_quarantine_match(&policy->before, test, cell, failure))
		return line;
	while (line && (!fg_quarantine_covers(line, cell, failure) ||
			fg_changeset_touches(policy->change, line->path)))
		line = fg_quarantine_next(&policy->list, line);
	return line;
}

char *fg_screen_policy_save_old_config(const struct fg_screen_policy *policy)
{
	struct fg_buf text = { 0 };

	fg_changeset_old_contents(
		policy->change, policy->config_path ? policy->config_path : FG_CONFIG_PATH, &text);
	char *copy = fg_temporary_file(&text), *saved = fg_format("%s" FG_CHECKOUT_SUFFIX, copy);

	/* With this suffix the copy is trusted no more than a file in the checkout. */
	if (rename(copy, saved) != 0)
		fg_die_errno("cannot make %s", saved);
	free(copy);
	fg_buf_release(&text);
	return saved;
}

void fg_screen_settings_tighten(struct fg_screen_settings *old,
				const struct fg_screen_settings *new)
{
	old->allow_broken &= new->allow_broken;
	old->allow_unchecked &= new->allow_unchecked;
	old->fail_on_missing |= new->fail_on_missing;
	for (size_t i = 0; i < new->never_quarantine.count; i++)
		fg_strings_add(&old->never_quarantine, new->never_quarantine.items[i]);
	old->min_test_share = FG_MAX(old->min_test_share, new->min_test_share);
	old->max_streak = FG_MIN(old->max_streak, new->max_streak);
}
