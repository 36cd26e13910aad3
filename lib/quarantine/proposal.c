#include "quarantine/proposal.h"

#include "base/glob.h"
#include "io/jsonl.h"
#include "secrets/redact.h"

#include <string.h>

/* Longer than this, a rise in failures is no longer called a regression. */
#define PROBATION (14 * FG_DAY)

double fg_proposal_flake_rate(const cJSON *record)
{
	double rate = fg_json_real(record, "flake.rate");

	return FG_MAX(0, FG_MIN(1, rate > 0 ? rate : fg_json_real(record, "rate")));
}

static bool is_alias_of(const cJSON *way, const char *listed)
{
	return fg_json_has_string(fg_json_get(way, "aliases"), fg_signature_alias(listed).hex);
}

static bool line_covers(const struct fg_quarantine_line *line, const cJSON *way)
{
	for (size_t i = 0; i < line->signatures.count; i++)
		if (fg_json_is(way, "signature", line->signatures.items[i]) ||
		    is_alias_of(way, line->signatures.items[i]))
			return true;
	return !line->signatures.count;
}

static bool is_listed(const struct fg_quarantine *list, const cJSON *record, const cJSON *way)
{
	const struct fg_quarantine_line *line =
		fg_quarantine_first(list, fg_json_text(record, "test"));

	while (line && !line_covers(line, way))
		line = fg_quarantine_next(list, line);
	return line;
}

/* An old line names such a failure by the signature that it had while it held its secret. */
static bool was_listed_uncleared(const struct fg_quarantine *list, const cJSON *record,
				 const cJSON *signature)
{
	const struct fg_quarantine_line *line =
		fg_quarantine_first(list, fg_json_text(record, "test"));
	fg_time first = fg_json_time(signature, "first");

	return line && first != FG_NO_TIME && line->since != FG_NO_TIME && first <= line->since &&
	       strstr(fg_json_text(signature, "message"), FG_REDACTED);
}

static bool has_proved_flaky(const struct fg_quarantine *list, const cJSON *record,
			     const cJSON *signature)
{
	fg_time first = fg_json_time(signature, "first"), now = fg_json_time(record, "as_of");
	long transient = fg_json_count(signature, "transient");
	bool old = first != FG_NO_TIME && now != FG_NO_TIME && now - first > PROBATION;
	bool retried = fg_json_count(signature, "retried") > 0 &&
		       transient == fg_json_count(signature, "failures");

	return transient > 0 && (old || retried || was_listed_uncleared(list, record, signature));
}

const cJSON *fg_proposal_new_failure(const struct fg_quarantine *list, const cJSON *record)
{
	const cJSON *signature;

	cJSON_ArrayForEach (signature, fg_json_get(record, "signatures"))
		if (fg_json_count(signature, "recent_runs") >= 2 &&
		    !is_listed(list, record, signature) &&
		    !has_proved_flaky(list, record, signature))
			return signature;
	return NULL;
}

static void add_once(fg_strings *list, const char *text)
{
	if (*text && !fg_strings_have(list, text))
		fg_strings_add(list, text);
}

static void add_cells(fg_strings *globs, const cJSON *record)
{
	const cJSON *item;

	cJSON_ArrayForEach (item, fg_json_get(record, "cell_globs"))
		add_once(globs, fg_json_string(item));
	cJSON_ArrayForEach (item, fg_json_get(record, "cells")) {
		struct fg_buf glob = { 0 };

		fg_glob_escape(&glob, fg_json_string(item));
		if (!cJSON_GetArraySize(fg_json_get(record, "cell_globs")))
			add_once(globs, fg_buf_text(&glob));
		fg_buf_release(&glob);
	}
}

/* Live cells that the list leaves out though the verdict names them or, naming none, they fail. */
static long count_new_cells(const struct fg_quarantine *list, const cJSON *record,
			    const fg_strings *concerned)
{
	const cJSON *cell;
	long count = 0;

	cJSON_ArrayForEach (cell, fg_json_get(record, "by_cell")) {
		const char *name = fg_json_text(cell, "cell");

		if (fg_json_flag(cell, "retired") ||
		    fg_quarantine_match(list, fg_json_text(record, "test"), name, NULL))
			continue;
		count += concerned->count ? fg_glob_find(concerned, name) != NULL
					  : fg_json_count(cell, "recent.failures") > 0;
	}
	return count;
}

/*
 * Adds the signatures of the failures that `listed` covers loosely, or that a line with no
 * signature does if it is NULL. Returns whether they can take its place: not if the record may lack
 * some, or one has yet to be followed by a pass, or left no message to know it by.
 */
static bool add_exact(fg_strings *exact, const cJSON *record, const char *listed)
{
	const cJSON *ways = fg_json_get(record, "signatures"), *way;
	bool any = false, all = cJSON_GetArraySize(ways) < FG_MOST_SIGNATURES;

	cJSON_ArrayForEach (way, ways) {
		if (listed && fg_json_is(way, "signature", listed))
			all = false;
		if (listed && !is_alias_of(way, listed))
			continue;
		any = true;
		if (fg_json_count(way, "transient") > 0 && *fg_json_text(way, "message"))
			add_once(exact, fg_json_text(way, "signature"));
		else
			all = false;
	}
	return any && all;
}

/* Carries over the old line's signatures, each made exact where the record allows it. */
static void narrow(struct fg_proposal *proposal, const struct fg_quarantine_line *old,
		   const cJSON *record)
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

static void widen(struct fg_proposal *proposal, const struct fg_quarantine *list,
		  const struct fg_quarantine_line *old, const cJSON *record)
{
	struct fg_quarantine_line *line = &proposal->line;
	const cJSON *signature;

	proposal->new_cells = count_new_cells(list, record, &line->cells);
	if (!proposal->new_cells)
		fg_strings_release(&line->cells);
	if (!proposal->new_cells || line->cells.count)
		for (size_t i = 0; i < old->cells.count; i++)
			add_once(&line->cells, old->cells.items[i]);
	narrow(proposal, old, record);
	cJSON_ArrayForEach (signature, fg_json_get(record, "signatures")) {
		if (is_listed(list, record, signature) ||
		    !has_proved_flaky(list, record, signature))
			continue;
		add_once(&line->signatures, fg_json_text(signature, "signature"));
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

struct fg_proposal fg_proposal_make(const struct fg_quarantine *list, const cJSON *record)
{
	const char *test = fg_json_text(record, "test");
	const struct fg_quarantine_line *old = fg_quarantine_first(list, test);
	struct fg_proposal proposal = { .line = { .test = fg_strdup(test),
						  .since = fg_json_time(record, "as_of"),
						  .rate = fg_proposal_flake_rate(record) } };
	const cJSON *signature;

	add_cells(&proposal.line.cells, record);
	if (old)
		widen(&proposal, list, old, record);
	cJSON_ArrayForEach (signature, fg_json_get(record, "signatures"))
		if (!old && fg_json_count(signature, "transient") > 0)
			add_once(&proposal.line.signatures, fg_json_text(signature, "signature"));
	fg_strings_sort(&proposal.line.cells);
	fg_strings_sort(&proposal.line.signatures);
	return proposal;
}
