#include "lint/linter.h"

#include "lint/parse/parser.h"
#include "lint/parse/test_id.h"
#include "lint/rules/rules.h"

#include <stdlib.h>
#include <strings.h>

enum { COMMENT_LIMIT = 300 };

const char *const fg_severity_names[] = { "info", "low", "medium", "high", "critical", NULL };

/* A rule's name is also that of its file in data/, and the prefix of its keys. */
static const struct {
	const char *name;
	void (*check)(struct fg_scan *scan, uint32_t test);
	bool whole_file;
} checks[] = {
	{ "sleep", fg_rule_sleep, false },	 { "random", fg_rule_random, false },
	{ "clock", fg_rule_clock, false },	 { "selector", fg_rule_selector, true },
	{ "overmock", fg_rule_overmock, false },
};

enum { RULE_COUNT = FG_LENGTH(checks) };

struct fg_linter {
	struct fg_language common;
	FG_ARRAY(struct fg_language) languages; /* loaded when first met */
	struct fg_lint_rule rules[RULE_COUNT];
	fg_strings ids;
	const char *root;
};

static const char *rule_value(const struct fg_language *language, size_t rule, const char *name)
{
	char *key = fg_format("%s.%s", checks[rule].name, name);
	const char *value = fg_language_value(language, key);

	free(key);
	return value;
}

struct fg_linter *fg_linter_new(const char *root)
{
	struct fg_linter *linter = fg_alloc(1, sizeof(*linter));

	linter->root = root;
	fg_language_load(&linter->common, "all");
	for (size_t i = 0; i < RULE_COUNT; i++) {
		struct fg_lint_rule *rule = &linter->rules[i];

		rule->name = checks[i].name;
		rule->summary = rule_value(&linter->common, i, "summary");
		rule->severity = fg_severity_named(rule_value(&linter->common, i, "severity"));
	}
	return linter;
}

void fg_linter_free(struct fg_linter *linter)
{
	if (!linter)
		return;
	for (size_t i = 0; i < linter->languages.count; i++)
		fg_language_release(&linter->languages.items[i]);
	free(linter->languages.items);
	fg_language_release(&linter->common);
	fg_strings_release(&linter->ids);
	free(linter);
}

const struct fg_lint_rule *fg_linter_rule(const struct fg_linter *linter, size_t number)
{
	return number < RULE_COUNT ? &linter->rules[number] : NULL;
}

static struct fg_language *language_named(struct fg_linter *linter, const char *name)
{
	struct fg_language loaded;

	for (size_t i = 0; i < linter->languages.count; i++)
		if (fg_equal(linter->languages.items[i].name, name))
			return &linter->languages.items[i];
	fg_language_load(&loaded, name);
	FG_PUSH(linter->languages, loaded);
	return &linter->languages.items[linter->languages.count - 1];
}

/* The rules that a "flakeguard: ignore" comment switches off, as one bit for each. */
static unsigned suppressed_by(struct fg_language *language, struct fg_span comment)
{
	struct fg_language_match found, word;
	unsigned rules = 0;

	if (!fg_language_find(language, "suppression", comment, 0, &found))
		return 0;
	if (!found.first.text)
		return ~0U;
	for (size_t at = 0; fg_language_find(language, "suppressed-rule", found.first, at, &word);
	     at = fg_span_end(found.first, word.all))
		for (size_t i = 0; i < RULE_COUNT; i++)
			rules |= (unsigned)fg_span_in_list(word.all, checks[i].name) << i;
	return rules;
}

static int by_line_then_rule(const void *left, const void *right)
{
	const struct fg_scan_hit *a = left, *b = right;

	if (a->statement->line != b->statement->line)
		return FG_COMPARE(a->statement->line, b->statement->line);
	return a->rule != b->rule ? FG_COMPARE(a->rule, b->rule)
				  : FG_COMPARE(a->statement, b->statement);
}

static void run_rules(struct fg_scan *scan)
{
	const struct fg_outline *outline = scan->outline;
	struct fg_span *line_comments = fg_alloc(outline->lines + 1, sizeof(*line_comments));

	for (size_t i = 0; i < outline->comments.count; i++) {
		const struct fg_comment *comment = &outline->comments.items[i];

		line_comments[comment->end_line] =
			(struct fg_span){ comment->span.text,
					  FG_MIN(comment->span.length, COMMENT_LIMIT) };
	}
	scan->line_comments = line_comments;
	for (scan->rule = 0; scan->rule < RULE_COUNT; scan->rule++) {
		for (uint32_t test = 0; test < outline->blocks.count; test++)
			if (checks[scan->rule].whole_file
				    ? !test
				    : outline->blocks.items[test].first != FG_NONE)
				checks[scan->rule].check(scan, test);
		free(scan->in_scope);
		scan->in_scope = NULL;
	}
	FG_SORT(scan->hits, by_line_then_rule);
	fg_map_release(&scan->shared_mocks);
	free(line_comments);
}

static void add_findings(const struct fg_linter *linter, const struct fg_scan *scan,
			 const char *const *ids, fg_lint_findings *findings)
{
	const fg_comments *comments = &scan->outline->comments;
	unsigned *suppressed = fg_alloc(scan->outline->lines + 2, sizeof(*suppressed));

	for (size_t i = 0; i < comments->count; i++) {
		unsigned rules = suppressed_by(scan->language, comments->items[i].span);

		suppressed[comments->items[i].line] |= rules;
		suppressed[comments->items[i].end_line + 1] |= rules;
	}
	for (size_t i = 0; i < scan->hits.count; i++) {
		const struct fg_scan_hit *hit = &scan->hits.items[i];
		const struct fg_statement *at = hit->statement;
		const char *id = at->test == FG_NONE ? NULL : ids[at->test];
		enum fg_severity severity =
			hit->is_note ? FG_SEVERITY_INFO : linter->rules[hit->rule].severity;
		unsigned bit = 1U << hit->rule;

		if (!((suppressed[at->line] | suppressed[at->end_line]) & bit))
			FG_PUSH(*findings, (struct fg_lint_finding){
						   .rule = checks[hit->rule].name,
						   .severity = severity,
						   .line = at->line,
						   .end_line = at->end_line,
						   .test = id ? id : "",
						   .message = fg_language_value(scan->language,
										hit->message_key),
						   .suggestion = rule_value(
							   scan->language, hit->rule, "suggestion"),
					   });
		suppressed[at->line] |= bit; /* a rule reports a line only once */
	}
	free(suppressed);
}

/*
 * Appends the tests, and returns their ids indexed by block. A subtest runs with its parent, so it
 * has an id but is not appended.
 */
static const char **add_tests(struct fg_linter *linter, const struct fg_scan *scan,
			      fg_lint_tests *tests)
{
	const struct fg_block *blocks = scan->outline->blocks.items;
	const char **ids = fg_alloc(scan->outline->blocks.count, sizeof(*ids));
	struct fg_test_id_builder builder;

	fg_test_id_builder_init(&builder, scan->outline, scan->language, linter->root, scan->path);
	for (uint32_t i = 1; i < scan->outline->blocks.count; i++) {
		if (blocks[i].kind != FG_BLOCK_TEST)
			continue;
		char *id = fg_test_id_build(&builder, i);

		FG_PUSH(linter->ids, id);
		ids[i] = id;
		if (*id && blocks[blocks[i].scope].kind != FG_BLOCK_TEST)
			FG_PUSH(*tests, (struct fg_lint_test){ id, blocks[i].first_line,
							       blocks[i].last_line });
	}
	fg_test_id_builder_release(&builder);
	return ids;
}

void fg_linter_check(struct fg_linter *linter, const char *path, const char *text, size_t length,
		     fg_lint_findings *findings, fg_lint_tests *tests)
{
	const char *name = fg_language_of_path(path);
	struct fg_outline outline;

	if (!name || !length)
		return;
	struct fg_scan scan = { .language = language_named(linter, name),
				.outline = &outline,
				.path = path };

	fg_parse_outline(&outline, scan.language, (struct fg_span){ text, length });
	run_rules(&scan);
	const char **ids = add_tests(linter, &scan, tests);

	add_findings(linter, &scan, ids, findings);
	free(ids);
	free(scan.hits.items);
	fg_outline_release(&outline);
}

int fg_severity_named(const char *name)
{
	for (int i = 0; fg_severity_names[i]; i++)
		if (!strcasecmp(name, fg_severity_names[i]))
			return i;
	return -1;
}
