#include "stats/model/scope.h"

#include "base/glob.h"

#include <stdlib.h>
#include <string.h>

/* Prior shares of faults that are confined to a word, to two words and to one cell. */
static const double word_share = 0.3, pair_share = 0.1, cell_share = 0.2;

/* With more words than this, the cells' names are ids and not axes. */
enum { PAIRED_WORDS_LIMIT = 40 };

/* An underscore is part of a word (x86_64) unless nothing else separates them. */
static const char *separators_of(const char *name)
{
	return strpbrk(name, FG_WORD_SEPARATORS) ? FG_WORD_SEPARATORS : "_";
}

/* The length of the next word, to which `at` is moved; 0 after the last. */
static size_t next_word(const char **at, const char *separators)
{
	*at += strspn(*at, separators);
	return strcspn(*at, separators);
}

static void add_if_new(struct fg_scopes *scopes, struct fg_map *seen, struct fg_scope scope,
		       size_t lanes)
{
	if (!memchr(scope.has, true, lanes) || !memchr(scope.has, false, lanes) ||
	    !fg_map_add_new(seen, scope.has, lanes))
		free(scope.has);
	else
		FG_PUSH(scopes->list, scope);
}

static void share_out(struct fg_scopes *scopes, size_t from, double share)
{
	for (size_t i = from; i < scopes->list.count; i++)
		scopes->list.items[i].prior = share / (double)(scopes->list.count - from + 1);
}

static void add_words(struct fg_scopes *scopes, struct fg_map *seen, const struct fg_track *track)
{
	FG_ARRAY(struct fg_scope) found = { 0 };
	struct fg_map local = { 0 };

	for (size_t lane = 0; lane < track->lanes.count; lane++) {
		const char *at = track->lanes.items[lane].name, *separators = separators_of(at);

		for (size_t length; (length = next_word(&at, separators)); at += length) {
			uint32_t number = fg_map_add(&local, at, length);
			const char *word =
				fg_map_key(&scopes->words, fg_map_add(&scopes->words, at, length));

			if (number >= found.count)
				FG_PUSH(found,
					(struct fg_scope){ .has = fg_alloc(track->lanes.count, 1),
							   .words = { word } });
			found.items[FG_MIN(number, found.count - 1)].has[lane] = true;
		}
	}
	for (size_t i = 0; i < found.count; i++)
		add_if_new(scopes, seen, found.items[i], track->lanes.count);
	share_out(scopes, 0, word_share);
	free(found.items);
	fg_map_release(&local);
}

static void add_pairs(struct fg_scopes *scopes, struct fg_map *seen, size_t lanes)
{
	size_t words = scopes->list.count;

	for (size_t i = 0; i < words && words <= PAIRED_WORDS_LIMIT; i++)
		for (size_t j = i + 1; j < words; j++) {
			const struct fg_scope *a = &scopes->list.items[i],
					      *b = &scopes->list.items[j];
			struct fg_scope both = { .has = fg_alloc(lanes, 1),
						 .words = { a->words[0], b->words[0] } };
			size_t count = 0;

			for (size_t lane = 0; lane < lanes; lane++)
				count += both.has[lane] = a->has[lane] && b->has[lane];
			if (count > 1)
				add_if_new(scopes, seen, both, lanes);
			else
				free(both.has);
		}
	share_out(scopes, words, pair_share);
}

static void add_cells(struct fg_scopes *scopes, struct fg_map *seen, size_t lanes)
{
	size_t from = scopes->list.count;

	for (size_t lane = 0; lane < lanes; lane++) {
		struct fg_scope one = { .has = fg_alloc(lanes, 1) };

		one.has[lane] = true;
		add_if_new(scopes, seen, one, lanes);
	}
	share_out(scopes, from, cell_share);
}

static void clear(struct fg_scopes *scopes)
{
	while (scopes->list.count)
		free(scopes->list.items[--scopes->list.count].has);
	fg_map_release(&scopes->lanes);
}

/* Most tests run in the same cells as the one before. */
static bool made_for(const struct fg_scopes *scopes, const struct fg_track *track)
{
	for (uint32_t lane = 0; lane < track->lanes.count; lane++)
		if (fg_map_finds(&scopes->lanes, track->lanes.items[lane].name) != lane)
			return false;
	return fg_map_count(&scopes->lanes) == track->lanes.count;
}

void fg_scopes_find(struct fg_scopes *scopes, const struct fg_track *track)
{
	struct fg_map seen = { 0 };

	if (made_for(scopes, track))
		return;
	clear(scopes);
	for (size_t lane = 0; lane < track->lanes.count; lane++)
		fg_map_adds(&scopes->lanes, track->lanes.items[lane].name);
	add_words(scopes, &seen, track);
	add_pairs(scopes, &seen, track->lanes.count);
	add_cells(scopes, &seen, track->lanes.count);
	fg_map_release(&seen);
}

void fg_scopes_release(struct fg_scopes *scopes)
{
	clear(scopes);
	free(scopes->list.items);
	fg_map_release(&scopes->words);
}

struct fg_scope fg_scope_copy(const struct fg_scope *scope, const struct fg_track *track)
{
	struct fg_scope copy = *scope;

	if (scope->has)
		copy.has = memcpy(fg_alloc(track->lanes.count, 1), scope->has, track->lanes.count);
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

/* Keeps the scope's words with the separator on each side, so that 3.1 does not match 3.10. */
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

static bool reaches_outside(const char *glob, const struct fg_scope *scope,
			    const struct fg_track *track)
{
	for (uint32_t lane = 0; lane < track->lanes.count; lane++)
		if (!fg_in_scope(scope, lane) && fg_glob_match(glob, track->lanes.items[lane].name))
			return true;
	return false;
}

void fg_scope_globs(const struct fg_scope *scope, const struct fg_track *track, fg_strings *globs)
{
	struct fg_buf glob = { 0 };

	for (uint32_t lane = 0; lane < track->lanes.count; lane++) {
		const char *name = track->lanes.items[lane].name;

		if (!fg_in_scope(scope, lane) || track->lanes.items[lane].retired ||
		    fg_glob_find(globs, name))
			continue;
		fg_buf_cut(&glob, 0);
		add_glob_by_words(&glob, scope, name);
		if (reaches_outside(fg_buf_text(&glob), scope, track)) {
			fg_buf_cut(&glob, 0);
			fg_glob_escape(&glob, name);
		}
		fg_strings_add(globs, fg_buf_text(&glob));
	}
	fg_buf_release(&glob);
}
