#include "quarantine/proposal.h"

#include "base/glob.h"
#include "quarantine/match.h"
#include "secrets/redact.h"

#include <string.h>

/* A transient failure that was first seen this long ago counts as flaky, not as a regression. */
#define MIN_AGE (14 * FG_DAY)

double fg_proposal_flake_rate(const struct fg_test_record *record)
{
	return record->flake.rate > 0 ? record->flake.rate : record->share.rate;
}

static bool is_alias_of(const struct fg_record_signature *signature, const char *listed)
{
	return fg_text_list_has(signature->aliases, fg_signature_alias(listed).hex);
}

static bool line_covers(const struct fg_quarantine_line *line,
			const struct fg_record_signature *signature)
{
	for (size_t i = 0; i < line->signatures.count; i++)
		if (fg_equal(signature->signature, line->signatures.items[i]) ||
		    is_alias_of(signature, line->signatures.items[i]))
			return true;
	return !line->signatures.count;
}

static bool is_listed(const struct fg_quarantine *list, const struct fg_test_record *record,
		      const struct fg_record_signature *signature)
{
	const struct fg_quarantine_line *line = fg_quarantine_first(list, record->test);

	while (line && !line_covers(line, signature))
		line = fg_quarantine_next(list, line);
	return line;
}

/* An old line names such a failure by the signature that it had while it held its secret. */
static bool was_listed_unredacted(const struct fg_quarantine *list,
				  const struct fg_test_record *record,
				  const struct fg_record_signature *signature)
{
	const struct fg_quarantine_line *line = fg_quarantine_first(list, record->test);
	fg_time first = signature->first;

	return line && first != FG_NO_TIME && line->since != FG_NO_TIME && first <= line->since &&
	       strstr(signature->message, FG_REDACTED);
}

static bool has_proved_flaky(const struct fg_quarantine *list, const struct fg_test_record *record,
			     const struct fg_record_signature *signature)
{
	fg_time first = signature->first, now = record->as_of;
	long transient = signature->transient;
	bool old = first != FG_NO_TIME && now != FG_NO_TIME && now - first > MIN_AGE;
	bool retried = signature->retried > 0 && transient == signature->failures;

	return transient > 0 && (old || retried || was_listed_unredacted(list, record, signature));
}

const struct fg_record_signature *fg_proposal_new_failure(const struct fg_quarantine *list,
							  const struct fg_test_record *record)
{
	for (size_t i = 0; i < record->signatures.count; i++) {
		const struct fg_record_signature *signature = &record->signatures.items[i];

		if (signature->recent_runs >= 2 && !is_listed(list, record, signature) &&
		    !has_proved_flaky(list, record, signature))
			return signature;
	}
	return NULL;
}

static void add_once(fg_strings *list, const char *text)
{
	if (*text && !fg_strings_have(list, text))
		fg_strings_add(list, text);
}

static void add_cells(fg_strings *globs, const struct fg_test_record *record)
{
	const struct fg_record_scope *scope = &record->scope;

	for (size_t i = 0; i < scope->cell_globs.count; i++)
		add_once(globs, scope->cell_globs.items[i]);
	for (size_t i = 0; !scope->cell_globs.count && i < scope->cells.count; i++) {
		struct fg_buf glob = { 0 };

		fg_glob_escape(&glob, scope->cells.items[i]);
		add_once(globs, fg_buf_text(&glob));
		fg_buf_release(&glob);
	}
}

/* Live cells that the list leaves out though the verdict names them or, naming none, they fail. */
static long count_new_cells(const struct fg_quarantine *list, const struct fg_test_record *record,
			    const fg_strings *concerned)
{
	long count = 0;

	for (size_t i = 0; i < record->by_cell.count; i++) {
		const struct fg_record_cell *cell = &record->by_cell.items[i];
		const char *name = cell->cell;

		if (cell->retired || fg_quarantine_match(list, record->test, name, NULL))
			continue;
		count += concerned->count ? fg_glob_find(concerned, name) != NULL
					  : cell->recent.failures > 0;
	}
	return count;
}

/*
 * Adds the signatures of the failures that `listed` covers loosely, or that a line with no
 * signature does if it is NULL. Returns whether they can take its place: not if the record may lack
 * some, or one has yet to be followed by a pass, or left no message to know it by.
 */
static bool add_exact(fg_strings *exact, const struct fg_test_record *record, const char *listed)
{
	bool any = false, all = record->signatures.count < FG_MOST_SIGNATURES;

	for (size_t i = 0; i < record->signatures.count; i++) {
		const struct fg_record_signature *signature = &record->signatures.items[i];

		if (listed && fg_equal(signature->signature, listed))
			all = false;
		if (listed && !is_alias_of(signature, listed))
			continue;
		any = true;
		if (signature->transient > 0 && *signature->message)
			add_once(exact, signature->signature);
		else
			all = false;
	}
	return any && all;
}

/* Carries over the old line's signatures, each made exact where the record allows it. */
static void narrow(struct fg_proposal *proposal, const struct fg_quarantine_line *old,
		   const struct fg_test_record *record)
{
	for (size_t i = 0; i < FG_MAX(old->signatures.count, (size_t)1); i++) {
		const char *listed = old->signatures.count ? old->signatures.items[i] : NULL;
		fg_strings exact = { 0 };
		bool replaced = add_exact(&exact, record, listed);

		for (size_t k = 0; k < exact.count && replaced; k++)
			add_once(&proposal->line.signatures, exact.items[k]);
		if (!replaced && listed)
			add_once(&proposal->line.signatures, listed);
		proposal->narrows |= replaced;
		fg_strings_release(&exact);
	}
}

/* Whether the glob matches only shards, of cells that the verdict names. */
static bool names_shard(const char *glob, const struct fg_test_record *record)
{
	bool found = false;

	for (size_t i = 0; i < record->by_cell.count; i++) {
		const struct fg_record_cell *cell = &record->by_cell.items[i];

		if (fg_glob_match(glob, cell->cell))
			return false;
		for (size_t k = 0; k < cell->shards.count; k++) {
			if (!fg_glob_match(glob, cell->shards.items[k]))
				continue;
			if (!fg_text_list_has(record->scope.cells, cell->cell))
				return false;
			found = true;
		}
	}
	return found;
}

static void widen(struct fg_proposal *proposal, const struct fg_quarantine *list,
		  const struct fg_quarantine_line *old, const struct fg_test_record *record)
{
	struct fg_quarantine_line *line = &proposal->line;

	proposal->new_cells = count_new_cells(list, record, &line->cells);
	if (!proposal->new_cells)
		fg_strings_release(&line->cells);
	if (!proposal->new_cells || line->cells.count)
		for (size_t i = 0; i < old->cells.count; i++)
			if (!names_shard(old->cells.items[i], record) || !proposal->new_cells)
				add_once(&line->cells, old->cells.items[i]);
	narrow(proposal, old, record);
	for (size_t i = 0; i < record->signatures.count; i++) {
		const struct fg_record_signature *signature = &record->signatures.items[i];

		if (is_listed(list, record, signature) ||
		    !has_proved_flaky(list, record, signature))
			continue;
		add_once(&line->signatures, signature->signature);
		proposal->new_signatures++;
	}
	line->since = old->since;
	line->rate = line->rate > 0 ? line->rate : old->rate;
	line->issue = old->issue ? fg_strdup(old->issue) : NULL;
	line->comment = old->comment ? fg_strdup(old->comment) : NULL;
}

bool fg_proposal_changes(const struct fg_proposal *proposal)
{
	return proposal->new_cells || proposal->new_signatures || proposal->narrows;
}

struct fg_proposal fg_proposal_make(const struct fg_quarantine *list,
				    const struct fg_test_record *record)
{
	const char *test = record->test;
	const struct fg_quarantine_line *old = fg_quarantine_first(list, test);
	struct fg_proposal proposal = { .line = { .test = fg_strdup(test),
						  .since = record->as_of,
						  .rate = fg_proposal_flake_rate(record) } };

	add_cells(&proposal.line.cells, record);
	if (old)
		widen(&proposal, list, old, record);
	for (size_t i = 0; i < record->signatures.count; i++) {
		const struct fg_record_signature *signature = &record->signatures.items[i];

		if (!old && signature->transient > 0)
			add_once(&proposal.line.signatures, signature->signature);
	}
	fg_strings_sort(&proposal.line.cells);
	fg_strings_sort(&proposal.line.signatures);
	return proposal;
}
