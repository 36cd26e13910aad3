/*
 * A token is a part of an id that may vary, such as an address. An id's shape has a mark in place
 * of each token that does not recur, and ids of one shape are a family. A family is unstable if run
 * after run, up to the present, brings new members and hardly any comes back.
 */
#include "stats/ids/unstable.h"

#include "base/regex.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum {
	LEAST_RUNS = 4,
	LASTING_RUNS = 3, /* a token in fewer may have recurred by chance, as a port does */
	NEW_PER_RECURRING = 5,
	MOST_RULES = 20,
	MOST_EXCEPTIONS = 8, /* more are values that recur by chance */
	MARK = '\1',	     /* followed by the kind's digit */
};

/* The first that matches wins. A number means nothing alone, so its rule spells out the id. */
static const struct kind {
	const char *name, *word, *pattern;
	bool anywhere;
} kinds[] = {
	{ "path", "TMP",
	  "(?:/tmp|/var/folders|\\\\Temp)[\\\\/]+[\\w.-]+(?:[\\\\/]+(?![A-Za-z_-]+\\.\\w)[\\w.-]+)*",
	  true },
	{ "uuid", "UUID", "(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})", true },
	{ "time", "TIME", "(?:\\d{4}-\\d\\d-\\d\\d[T\\s])?\\d\\d:\\d\\d:\\d\\d(?:\\.\\d+)?", true },
	{ "address", "ADDRESS", "0x[0-9a-fA-F]{6,}", true },
	{ "address", "ADDRESS", "(?<=\\w@)[0-9a-f]{5,8}\\b", true },
	{ "path", "TMP", "\\btmp[a-z0-9_]{8}\\b", false },
	{ "hash", "HASH", "(?=\\d{0,64}[a-f])[0-9a-f]{8,}", false },
	{ "number", "N", "\\d[\\d.]+\\d", false },
};

/* Counts runs, given in order. */
struct spread {
	uint32_t runs, last;
};

struct family {
	struct spread spread;
	long ids; /* that were seen in one run */
	long recurring;
	struct fg_buf exceptions; /* a pattern that spares those */
	const char *example;
	bool current;
};

struct appearance {
	const char *id;
	uint32_t run; /* FG_NONE for several */
	bool current; /* in the last run of its cell */
};

struct survey {
	FG_ARRAY(struct appearance) once, recurring;
	struct fg_regex scanner;
	struct fg_map tokens, shapes;
	FG_ARRAY(struct spread) token_spreads;
	FG_ARRAY(struct family) families;
	bool lasts[FG_LENGTH(kinds)]; /* some id that is stable has such a token */
	struct fg_buf shape;
};

static void spread_to(struct spread *spread, uint32_t run)
{
	spread->runs += !spread->runs || spread->last != run;
	spread->last = run;
}

/* A job that names only its failures would make every one of them look new. */
static bool counts(const struct fg_history *history, const struct fg_job *job)
{
	return job->has_non_failure && job->run >= history->first_run &&
	       history->runs.items[job->run].mainline;
}

struct fg_test_appearance fg_unstable_ids_appearance(const struct fg_history *history,
						     const struct fg_test *test,
						     const uint32_t *last_of_cell)
{
	struct fg_test_appearance seen = { 0 };

	for (size_t i = 0; i < test->results.count && seen.run != FG_NONE; i++) {
		const struct fg_job *job = &history->jobs.items[test->results.items[i].job];

		if (!counts(history, job) || test->results.items[i].isolated)
			continue;
		seen.run = !seen.seen || seen.run == job->run ? job->run : FG_NONE;
		seen.seen = true;
		seen.current |= job->run == last_of_cell[job->cell];
	}
	return seen;
}

static int compare_sightings(const void *left, const void *right)
{
	const struct appearance *a = left, *b = right;

	return a->run != b->run ? FG_COMPARE(a->run, b->run) : strcmp(a->id, b->id);
}

uint32_t *fg_unstable_ids_last_runs(const struct fg_history *history)
{
	uint32_t *last_of_cell = fg_alloc(fg_map_count(&history->cell_names), sizeof(uint32_t));

	for (size_t i = 0; i < history->jobs.count; i++) {
		const struct fg_job *job = &history->jobs.items[i];

		if (counts(history, job))
			last_of_cell[job->cell] = FG_MAX(last_of_cell[job->cell], job->run);
	}
	return last_of_cell;
}

static void sort_tests(struct survey *survey, const struct fg_history *history)
{
	for (uint32_t test = 0; test < history->tests.count; test++) {
		struct fg_test_appearance found = history->tests.items[test].appearance;
		struct appearance seen = { fg_map_key(&history->test_names, test), found.run,
					   found.current };

		if (seen.run == FG_NONE)
			FG_PUSH(survey->recurring, seen);
		else if (found.seen)
			FG_PUSH(survey->once, seen);
	}
	FG_SORT(survey->once, compare_sightings);
	FG_SORT(survey->recurring, compare_sightings);
}

static void make_scanner(struct survey *survey)
{
	struct fg_buf pattern = { 0 };

	for (size_t i = 0; i < FG_LENGTH(kinds); i++)
		fg_buf_addf(&pattern, "%s(%s)", i ? "|" : "", kinds[i].pattern);
	survey->scanner.source = pattern.data;
	fg_regex_compile(&survey->scanner, NULL);
	fg_buf_release(&pattern);
}

struct token {
	size_t start, end;
	int kind;
};

/* Moves on from `token`, which starts out zeroed. */
static bool next_token(struct survey *survey, const char *id, struct token *token)
{
	struct fg_regex_match match;

	if (!fg_regex_search(&survey->scanner, id, strlen(id), token->end, &match))
		return false;
	*token = (struct token){ match.groups[0].start, match.groups[0].end, match.last - 1 };
	return true;
}

static void count_tokens(struct survey *survey, const struct appearance *seen)
{
	for (struct token token = { 0 }; next_token(survey, seen->id, &token);) {
		uint32_t number = fg_map_add(&survey->tokens, seen->id + token.start,
					     token.end - token.start);

		if (number >= survey->token_spreads.count)
			FG_PUSH(survey->token_spreads, (struct spread){ 0 });
		spread_to(&survey->token_spreads.items[number], seen->run);
	}
}

/* Fills survey->shape, and tells whether it has a mark. */
static bool mask(struct survey *survey, const struct appearance *seen)
{
	const char *id = seen->id;
	size_t done = 0;

	fg_buf_cut(&survey->shape, 0);
	for (struct token token = { 0 }; !strchr(id, MARK) && next_token(survey, id, &token);) {
		uint32_t number =
			fg_map_find(&survey->tokens, id + token.start, token.end - token.start);
		bool in_long_streak = number < survey->token_spreads.count &&
				      survey->token_spreads.items[number].runs >= LASTING_RUNS;

		survey->lasts[token.kind] |= in_long_streak || seen->run == FG_NONE;
		if (in_long_streak)
			continue;
		fg_buf_add(&survey->shape, id + done, token.start - done);
		fg_buf_addf(&survey->shape, "%c%d", MARK, token.kind);
		done = token.end;
	}
	fg_buf_adds(&survey->shape, id + done);
	return done > 0;
}

static void join_family(struct survey *survey, const struct appearance *seen)
{
	uint32_t number = fg_map_adds(&survey->shapes, survey->shape.data);

	if (number >= survey->families.count)
		FG_PUSH(survey->families, (struct family){ 0 });
	struct family *family = &survey->families.items[number];

	if (family->spread.last != seen->run || !family->example)
		family->example = seen->id;
	spread_to(&family->spread, seen->run);
	family->ids++;
	family->current |= seen->current;
}

/* Nothing in it is special to a settings file, a shell's quotes, Markdown's code or a CI log. */
static void add_literal(struct fg_buf *rule, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		unsigned char byte = (unsigned char)text[i];

		if (byte == ' ')
			fg_buf_adds(rule, "\\s");
		else if (byte < ' ' || strchr("\"'`#;\x7f", byte))
			fg_buf_addf(rule, "\\x%02x", byte);
		else
			fg_buf_addf(rule, "%s%c", strchr("\\^$.[]|()?*+{}", byte) ? "\\" : "",
				    byte);
	}
}

static void add_exception(struct family *family, const char *id)
{
	fg_buf_adds(&family->exceptions, "(?!");
	add_literal(&family->exceptions, id, strlen(id));
	fg_buf_adds(&family->exceptions, "$)");
	family->recurring++;
}

static void find_families(struct survey *survey)
{
	for (size_t i = 0; i < survey->once.count; i++)
		count_tokens(survey, &survey->once.items[i]);
	for (size_t i = 0; i < survey->once.count; i++)
		if (mask(survey, &survey->once.items[i]))
			join_family(survey, &survey->once.items[i]);
	for (size_t i = 0; i < survey->recurring.count && survey->families.count; i++) {
		mask(survey, &survey->recurring.items[i]);
		uint32_t number = fg_map_finds(&survey->shapes, survey->shape.data);

		if (number < survey->families.count)
			add_exception(&survey->families.items[number],
				      survey->recurring.items[i].id);
	}
}

static void add_exact_rule(struct fg_buf *rule, const char *shape, const struct family *family)
{
	struct fg_buf replacement = { 0 };

	fg_buf_addf(rule, "^%s",
		    family->recurring <= MOST_EXCEPTIONS ? fg_buf_text(&family->exceptions) : "");
	for (int group = 1; *shape; group++) {
		size_t length = strcspn(shape, (const char[]){ MARK, '\0' });

		fg_buf_addc(rule, '(');
		add_literal(rule, shape, length);
		fg_buf_addc(rule, ')');
		fg_buf_addf(&replacement, "${%d}", group);
		shape += length;
		if (!*shape)
			break;
		fg_buf_adds(rule, kinds[shape[1] - '0'].pattern);
		fg_buf_adds(&replacement, kinds[shape[1] - '0'].word);
		shape += 2;
	}
	fg_buf_addf(rule, "$ => %s", fg_buf_text(&replacement));
	fg_buf_release(&replacement);
}

/* One short rule serves every test, unless it would also rename an id that is stable. */
static const struct kind *write_rule(struct fg_buf *rule, const struct survey *survey,
				     uint32_t family)
{
	const char *shape = fg_map_key(&survey->shapes, family);
	int first = strchr(shape, MARK)[1] - '0';
	bool general = kinds[first].anywhere && !survey->lasts[first];

	for (const char *at = shape; (at = strchr(at, MARK)); at++)
		general &= at[1] - '0' == first;
	if (general)
		fg_buf_addf(rule, "%s => %s", kinds[first].pattern, kinds[first].word);
	else
		add_exact_rule(rule, shape, &survey->families.items[family]);
	return &kinds[first];
}

static void tell_of_family(cJSON *list, const struct survey *survey, uint32_t number)
{
	const struct family *family = &survey->families.items[number];
	struct fg_buf rule = { 0 };
	const struct kind *kind = write_rule(&rule, survey, number);
	cJSON *item = list->child;

	while (item && !fg_json_is(item, "rule", rule.data))
		item = item->next;
	if (!item && cJSON_GetArraySize(list) < MOST_RULES) {
		item = fg_json_set_object(list, NULL);
		fg_json_set_text(item, "varies", kind->name);
		fg_json_set_text(item, "example", family->example);
		fg_json_set_text(item, "rule", rule.data);
	}
	if (item) {
		fg_json_set_count(item, "tests", fg_json_count(item, "tests") + 1);
		fg_json_set_count(item, "ids", fg_json_count(item, "ids") + family->ids);
	}
	fg_buf_release(&rule);
}

static bool is_unstable(const struct family *family)
{
	return family->current && family->spread.runs >= LEAST_RUNS &&
	       family->ids >= NEW_PER_RECURRING * family->recurring;
}

void fg_unstable_ids_write(cJSON *summary, const struct fg_history *history)
{
	struct survey survey = { 0 };
	cJSON *list = NULL;

	sort_tests(&survey, history);
	if (survey.once.count >= LEAST_RUNS) {
		make_scanner(&survey);
		find_families(&survey);
	}
	for (uint32_t i = 0; i < survey.families.count; i++) {
		if (!is_unstable(&survey.families.items[i]))
			continue;
		if (!list)
			list = fg_json_set_array(summary, "unstable_ids");
		tell_of_family(list, &survey, i);
	}
	for (size_t i = 0; i < survey.families.count; i++)
		fg_buf_release(&survey.families.items[i].exceptions);
	fg_regex_release(&survey.scanner);
	fg_map_release(&survey.tokens);
	fg_map_release(&survey.shapes);
	fg_buf_release(&survey.shape);
	free(survey.once.items);
	free(survey.recurring.items);
	free(survey.token_spreads.items);
	free(survey.families.items);
}
