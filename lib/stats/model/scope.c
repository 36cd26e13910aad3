#include "stats/model/scope.h"

#include "base/glob.h"

#include <stdlib.h>
#include <string.h>

#define WORD_SEPARATORS "-,()/ []=:|+"

const struct fg_scope fg_scope_all = { .prior = 1 };

/* An underscore is part of a word (x86_64) unless nothing else separates them. */
static const char *separators_of(const char *name)
{
	return strpbrk(name, WORD_SEPARATORS) ? WORD_SEPARATORS : "_";
}

/* Moves `at` to the start of the next word and returns its length, or 0 after the last. */
static size_t next_word(const char **at, const char *separators)
{
	*at += strspn(*at, separators);
	return strcspn(*at, separators);
}

/* Takes the scope. One with no cell, every cell or the cells of an earlier one is dropped. */
static void add_if_new(struct fg_scopes *scopes, struct fg_map *seen, struct fg_scope scope,
		       size_t cells)
{
	if (!memchr(scope.has, true, cells) || !memchr(scope.has, false, cells) ||
	    !fg_map_add_new(seen, scope.has, cells))
		free(scope.has);
	else
		FG_PUSH(scopes->list, scope);
}

/*
 * Divides one kind's prior among its scopes, which start at `from`. This is the correction for
 * multiple comparisons: a large matrix does not get more chances of a coincidence.
 */
static void share_prior(struct fg_scopes *scopes, size_t from, double share)
{
	for (size_t i = from; i < scopes->list.count; i++)
		scopes->list.items[i].prior = share / (double)(scopes->list.count - from + 1);
}

static void add_words(struct fg_scopes *scopes, struct fg_map *seen, const struct fg_priors *priors,
		      const struct fg_timeline *timeline)
{
	FG_ARRAY(struct fg_scope) found = { 0 };
	struct fg_map local = { 0 };

	for (size_t cell = 0; cell < timeline->cells.count; cell++) {
		const char *at = timeline->cells.items[cell].name, *separators = separators_of(at);

		for (size_t length; (length = next_word(&at, separators)); at += length) {
			uint32_t number = fg_map_add(&local, at, length);
			const char *word =
				fg_map_key(&scopes->words, fg_map_add(&scopes->words, at, length));

			if (number >= found.count)
				FG_PUSH(found, (struct fg_scope){
						       .has = fg_alloc(timeline->cells.count, 1),
						       .words = { word } });
			found.items[FG_MIN(number, found.count - 1)].has[cell] = true;
		}
	}
	for (size_t i = 0; i < found.count; i++)
		add_if_new(scopes, seen, found.items[i], timeline->cells.count);
	share_prior(scopes, 0, priors->word_scopes);
	free(found.items);
	fg_map_release(&local);
}

/* With very many words the names are ids, not axes of a matrix, and pairs would mean nothing. */
static void add_pairs(struct fg_scopes *scopes, struct fg_map *seen, const struct fg_priors *priors,
		      size_t cells)
{
	size_t words = scopes->list.count;

	for (size_t i = 0; i < words && words <= (size_t)priors->max_paired_words; i++)
		for (size_t j = i + 1; j < words; j++) {
			const struct fg_scope *a = &scopes->list.items[i],
					      *b = &scopes->list.items[j];
			struct fg_scope both = { .has = fg_alloc(cells, 1),
						 .words = { a->words[0], b->words[0] } };
			size_t count = 0;

			for (size_t cell = 0; cell < cells; cell++)
				count += both.has[cell] = a->has[cell] && b->has[cell];
			if (count > 1)
				add_if_new(scopes, seen, both, cells);
			else
				free(both.has);
		}
	share_prior(scopes, words, priors->pair_scopes);
}

static void add_cells(struct fg_scopes *scopes, struct fg_map *seen, const struct fg_priors *priors,
		      size_t cells)
{
	size_t from = scopes->list.count;

	for (size_t cell = 0; cell < cells; cell++) {
		struct fg_scope one = { .has = fg_alloc(cells, 1) };

		one.has[cell] = true;
		add_if_new(scopes, seen, one, cells);
	}
	share_prior(scopes, from, priors->cell_scopes);
}

void fg_scopes_clear(struct fg_scopes *scopes)
{
	while (scopes->list.count)
		free(scopes->list.items[--scopes->list.count].has);
	fg_map_release(&scopes->cells);
}

/* Most tests run in the same cells as the test before, so its list can be kept. */
static bool has_same_cells(const struct fg_scopes *scopes, const struct fg_timeline *timeline)
{
	for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
		if (fg_map_finds(&scopes->cells, timeline->cells.items[cell].name) != cell)
			return false;
	return fg_map_count(&scopes->cells) == timeline->cells.count;
}

void fg_scopes_find(struct fg_scopes *scopes, const struct fg_priors *priors,
		    const struct fg_timeline *timeline)
{
	struct fg_map seen = { 0 };

	if (has_same_cells(scopes, timeline))
		return;
	fg_scopes_clear(scopes);
	for (size_t cell = 0; cell < timeline->cells.count; cell++)
		fg_map_adds(&scopes->cells, timeline->cells.items[cell].name);
	add_words(scopes, &seen, priors, timeline);
	add_pairs(scopes, &seen, priors, timeline->cells.count);
	add_cells(scopes, &seen, priors, timeline->cells.count);
	fg_map_release(&seen);
}

void fg_scopes_release(struct fg_scopes *scopes)
{
	fg_scopes_clear(scopes);
	free(scopes->list.items);
	fg_map_release(&scopes->words);
}

struct fg_scope fg_scope_copy(const struct fg_scope *scope, const struct fg_timeline *timeline)
{
	struct fg_scope copy = *scope;

	if (scope->has)
		copy.has = memcpy(fg_alloc(timeline->cells.count, 1), scope->has,
				  timeline->cells.count);
	return copy;
}

static bool is_scope_word(const struct fg_scope *scope, const char *word, size_t length)
{
	for (size_t i = 0; i < FG_LENGTH(scope->words); i++)
		if (scope->words[i] && strlen(scope->words[i]) == length &&
		    !memcmp(scope->words[i], word, length))
			return true;
	return false;
}

/*
 * Replaces all of the name but the scope's words with '*'. Each word keeps the separators beside
 * it, so that 3.1 does not match 3.10.
 */
static void add_glob_by_words(struct fg_buf *glob, const struct fg_scope *scope, const char *name)
{
	const char *at = name, *done = name, *separators = separators_of(name);

	for (size_t length; (length = next_word(&at, separators)); at += length) {
		if (!is_scope_word(scope, at, length))
			continue;
		const char *from = at > done ? at - 1 : done, *to = at + length + (at[length] != 0);
		char *kept = fg_strndup(from, (size_t)(to - from));

		if (from > done)
			fg_buf_addc(glob, '*');
		fg_glob_escape(glob, kept);
		free(kept);
		done = to;
	}
	if (*done)
		fg_buf_addc(glob, '*');
}

static bool matches_cell(const char *glob, const struct fg_history *history,
			 const struct fg_cell_history *cell)
{
	for (uint32_t i = 0; history->has_shards && i < fg_map_count(&history->job_names); i++)
		if (history->names[i].cell == cell->number &&
		    fg_glob_match(glob, fg_map_key(&history->job_names, i)))
			return true;
	return fg_glob_match(glob, cell->name);
}

static bool matches_other_cell(const char *glob, const struct fg_scope *scope,
			       const struct fg_timeline *timeline)
{
	for (uint32_t cell = 0; cell < timeline->cells.count; cell++)
		if (!fg_scope_has(scope, cell) &&
		    matches_cell(glob, timeline->history, &timeline->cells.items[cell]))
			return true;
	return false;
}

/* The whole name, with `wildcards` in place of its shard. */
static void set_exact_glob(struct fg_buf *glob, const char *name, struct fg_shard shard,
			   const char *wildcards)
{
	char *before = fg_strndup(name, shard.start);

	fg_buf_cut(glob, 0);
	fg_glob_escape(glob, before);
	fg_buf_adds(glob, shard.end ? wildcards : "");
	fg_glob_escape(glob, name + shard.end);
	free(before);
}

/* Adds the loosest glob for the name that matches no other cell. None ever names the shard. */
static void add_glob(fg_strings *globs, const struct fg_scope *scope,
		     const struct fg_timeline *timeline, const char *name, struct fg_shard shard)
{
	if (fg_glob_find(globs, name))
		return;
	char *masked = fg_strdup(name);
	char *any = fg_strndup(name + shard.start, shard.end - shard.start);
	struct fg_buf glob = { 0 };

	memset(masked + shard.start, '?', strlen(any));
	memset(any, '?', strlen(any));
	add_glob_by_words(&glob, scope, masked);
	if (!fg_glob_match(fg_buf_text(&glob), name) ||
	    matches_other_cell(fg_buf_text(&glob), scope, timeline))
		set_exact_glob(&glob, name, shard, "*");
	if (matches_other_cell(fg_buf_text(&glob), scope, timeline))
		set_exact_glob(&glob, name, shard, any);
	fg_strings_add(globs, fg_buf_text(&glob));
	fg_buf_release(&glob);
	free(masked);
	free(any);
}

void fg_scope_globs(const struct fg_scope *scope, const struct fg_timeline *timeline,
		    fg_strings *globs)
{
	const struct fg_history *history = timeline->history;
	uint32_t *names = history->has_shards ? fg_map_sorted(&history->job_names) : NULL;

	for (uint32_t at = 0; at < timeline->cells.count; at++) {
		const struct fg_cell_history *cell = &timeline->cells.items[at];

		if (!fg_scope_has(scope, at) || cell->retired)
			continue;
		add_glob(globs, scope, timeline, cell->name, (struct fg_shard){ 0 });
		/* A job that has no history cannot always tell which part of its name is a shard.
		 */
		for (uint32_t i = 0; names && i < fg_map_count(&history->job_names); i++)
			if (history->names[names[i]].cell == cell->number)
				add_glob(globs, scope, timeline,
					 fg_map_key(&history->job_names, names[i]),
					 history->names[names[i]].shard);
	}
	free(names);
}
