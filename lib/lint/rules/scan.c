#include "lint/rules/scan.h"

static const struct fg_statement *statement_at(const struct fg_scan *scan, uint32_t number)
{
	return number == FG_NONE ? NULL : &scan->outline->statements.items[number];
}

const struct fg_statement *fg_scan_first(const struct fg_scan *scan, uint32_t test)
{
	return statement_at(scan, scan->outline->blocks.items[test].first);
}

const struct fg_statement *fg_scan_next(const struct fg_scan *scan, const struct fg_statement *at)
{
	return statement_at(scan, at->next);
}

bool fg_scan_has(const struct fg_scan *scan, const char *key, const struct fg_statement *statement)
{
	return fg_language_has(scan->language, key, statement->code);
}

bool fg_scan_find(const struct fg_scan *scan, const char *key, const struct fg_statement *statement,
		  struct fg_language_match *match)
{
	return fg_language_find(scan->language, key, statement->code, 0, match);
}

bool fg_scan_any(const struct fg_scan *scan, const char *key, uint32_t test)
{
	for (const struct fg_statement *at = fg_scan_first(scan, test); at;
	     at = fg_scan_next(scan, at))
		if (fg_scan_has(scan, key, at))
			return true;
	return false;
}

bool fg_scan_asserts(const struct fg_scan *scan, const struct fg_statement *statement)
{
	const struct fg_statement *next = fg_scan_next(scan, statement);

	if (statement->opens_block && fg_scan_has(scan, "branch", statement))
		return next && next->block != statement->block &&
		       fg_scan_has(scan, "failure", next);
	return fg_scan_has(scan, "assertion", statement);
}

static bool matches_text(const struct fg_scan *scan, const char *key, const struct fg_statement *at)
{
	return fg_language_has(scan->language, key, fg_statement_text(at, at->code));
}

/* Marks each group or test that holds the pattern, then the blocks inside it, which come later. */
static void mark_scopes(struct fg_scan *scan, const char *key)
{
	const struct fg_outline *outline = scan->outline;
	const struct fg_block *blocks = outline->blocks.items;

	scan->in_scope = fg_alloc(outline->blocks.count, sizeof(*scan->in_scope));
	for (size_t i = 0; i < outline->statements.count; i++) {
		const struct fg_statement *at = &outline->statements.items[i];
		uint32_t block = at->block;

		if (!matches_text(scan, key, at))
			continue;
		if (at->opens_block && i + 1 < outline->statements.count &&
		    blocks[at[1].block].header == i)
			block = at[1].block;
		scan->in_scope[blocks[block].kind >= FG_BLOCK_GROUP ? block : blocks[block].scope] =
			true;
	}
	for (size_t i = 1; i < outline->blocks.count; i++)
		scan->in_scope[i] |= scan->in_scope[blocks[i].scope];
}

bool fg_scan_in_scope(struct fg_scan *scan, const char *key, uint32_t test)
{
	if (!scan->in_scope)
		mark_scopes(scan, key);
	return scan->in_scope[test];
}

void fg_scan_report(struct fg_scan *scan, const struct fg_statement *statement,
		    const char *message_key)
{
	FG_PUSH(scan->hits, (struct fg_scan_hit){ statement, scan->rule, message_key, false });
}

void fg_scan_note(struct fg_scan *scan, const struct fg_statement *statement,
		  const char *message_key)
{
	FG_PUSH(scan->hits, (struct fg_scan_hit){ statement, scan->rule, message_key, true });
}
