#include "screen/terms.h"

#include "base/glob.h"
#include "config/checkout.h"
#include "config/options.h"
#include "io/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With no settings read, the usual file still matters: the change may have deleted it. */
static const char *config_of(const struct fg_terms *terms)
{
	if (terms->config_path)
		return terms->config_path;
	return fg_exists(FG_CONFIG_PATH) ? NULL : FG_CONFIG_PATH;
}

static bool is_in_list(const struct fg_terms *terms, const char *real)
{
	char *root = fg_path_real(terms->list_path);
	const char *inner = fg_path_inside(real, root);
	char *parts = fg_strdup(inner ? inner : ""), *rest = parts;
	bool listed = inner;

	for (const char *part; listed && (part = strsep(&rest, "/"));)
		listed = !fg_quarantine_ignores_file(part);
	free(parts);
	free(root);
	return listed;
}

bool fg_terms_hold(const struct fg_terms *terms, const char *real)
{
	char *config = fg_path_real(terms->config_path ? terms->config_path : FG_CONFIG_PATH);
	bool held = fg_equal(real, config) || is_in_list(terms, real);

	free(config);
	return held;
}

/* By its own name too: a link in the list's folder must not make its target part of the list. */
static bool is_only_terms(const struct fg_terms *terms, const struct fg_changeset *change,
			  const char *path)
{
	char *real = fg_changeset_real_path(change, path);
	char *named = *path == '/' ? fg_strdup(real) : fg_format("%s/%s", change->root, path);
	bool only = fg_terms_hold(terms, real) && fg_terms_hold(terms, named);

	free(named);
	free(real);
	return only;
}

static void read_old_lines(struct fg_terms *terms, struct fg_changeset *change, const char *path)
{
	char *named = fg_format("%s/%s", change->root, path);
	char *name = fg_format("%s at %.12s", path, change->base);
	struct fg_buf text = { 0 };

	if (is_in_list(terms, named) && fg_changeset_old_text(change, path, &text))
		fg_quarantine_parse(&terms->before, name, fg_buf_text(&text));
	fg_buf_release(&text);
	free(name);
	free(named);
}

void fg_terms_read(struct fg_terms *terms, struct fg_changeset *change)
{
	const char *config = config_of(terms);

	fg_quarantine_read(&terms->list, terms->list_path);
	fg_changeset_add_ignored(change, terms->list_path);
	if (terms->config_path)
		fg_changeset_add_ignored(change, terms->config_path);
	for (size_t i = 0; i < change->paths.count && !terms->mixed; i++)
		terms->mixed = !is_only_terms(terms, change, change->paths.items[i]);
	if (!terms->mixed)
		return;
	terms->config_changed = config && fg_changeset_touches(change, config);
	for (size_t i = 0; i < change->paths.count && change->base; i++)
		read_old_lines(terms, change, change->paths.items[i]);
}

void fg_terms_release(struct fg_terms *terms)
{
	fg_quarantine_release(&terms->list);
	fg_quarantine_release(&terms->before);
}

const struct fg_quarantine_line *fg_terms_excuse(const struct fg_terms *terms,
						 const struct fg_changeset *change,
						 const char *test, const char *cell,
						 const struct fg_quarantine_failure *failure)
{
	const struct fg_quarantine_line *line =
		fg_quarantine_match(&terms->list, test, cell, failure);

	if (!line || !terms->mixed || fg_quarantine_match(&terms->before, test, cell, failure))
		return line;
	while (line && (!fg_quarantine_covers(line, cell, failure) ||
			fg_changeset_touches(change, line->path)))
		line = fg_quarantine_next(&terms->list, line);
	return line;
}

char *fg_terms_save_old_config(const struct fg_terms *terms, struct fg_changeset *change)
{
	char *real = fg_path_real(terms->config_path ? terms->config_path : FG_CONFIG_PATH);
	const char *from_top = fg_path_inside(real, change->root);
	struct fg_buf text = { 0 };

	if (change->base && from_top)
		fg_changeset_old_text(change, from_top, &text);
	char *copy = fg_temporary_file(&text), *saved = fg_format("%s" FG_CHECKOUT_SUFFIX, copy);

	/* By this name, the copy is still a checkout's file. */
	if (rename(copy, saved) != 0)
		fg_die_errno("cannot make %s", saved);
	free(copy);
	fg_buf_release(&text);
	free(real);
	return saved;
}

void fg_screen_settings_tighten(struct fg_screen_settings *old,
				const struct fg_screen_settings *new)
{
	old->allow_unchecked &= new->allow_unchecked;
	old->fail_on_missing |= new->fail_on_missing;
	for (size_t i = 0; i < new->never_quarantine.count; i++)
		fg_strings_add(&old->never_quarantine, new->never_quarantine.items[i]);
	old->min_test_share = FG_MAX(old->min_test_share, new->min_test_share);
	old->max_streak = FG_MIN(old->max_streak, new->max_streak);
}
