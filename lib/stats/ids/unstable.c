/*
 * A token is a part of an id that may vary, such as an address. An id's template has a placeholder
 * for each token that does not recur, and the ids with one template form a cluster. A cluster is
 * unstable if run after run, up to the present, brings new ids to it and hardly any comes back.
 */
#include "stats/ids/unstable.h"

#include "base/regex.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum {
	FEWEST_RUNS = 4, /* that must have brought new ids to a cluster */
	STABLE_RUNS = 3, /* a token in fewer runs may have recurred by chance, as a port does */
	NEW_PER_RECURRING = 5, /* the least ratio of its new ids to those that came back */
	MOST_RULES = 20,
	MOST_EXCEPTIONS = 8, /* recurring ids that a rule spares; more must be coincidences */
	PLACEHOLDER = '\1',  /* followed by the kind's digit */
};

/*
 * The kinds of token; the first that matches wins. `word` replaces it in a rule. With `anywhere`,
 * the rule may apply to every test. A mere number is too common for that, so its rule spells out
 * the whole id.
 */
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

/* Counts distinct runs, which must be given in order. */
struct run_count {
	uint32_t runs, last;
};

struct cluster {
	struct run_count run_count;
	long ids; /* that were seen in one run */
	long recurring;
	struct fg_buf exceptions; /* a pattern that keeps a rule off the recurring ids */
	const char *example;
	bool current;
};

struct appearance {
	const char *id;
	uint32_t run; /* FG_NONE for several */
	bool current; /* in the last run of its cell */
};

struct search {
	FG_ARRAY(struct appearance) once, recurring;
	struct fg_regex scanner;
	struct fg_map tokens, templates;
	FG_ARRAY(struct run_count) token_runs;
	FG_ARRAY(struct cluster) clusters;
	bool has_stable[FG_LENGTH(kinds)]; /* some id that is stable has such a token */
	struct fg_buf template;
};

static void count_run(struct run_count *run_count, uint32_t run)
{
	run_count->runs += !run_count->runs || run_count->last != run;
	run_count->last = run;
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

static int compare_appearances(const void *left, const void *right)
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

static void split_by_appearance(struct search *search, const struct fg_history *history)
{
	for (uint32_t test = 0; test < history->tests.count; test++) {
		struct fg_test_appearance found = history->tests.items[test].appearance;
		struct appearance seen = { fg_map_key(&history->test_names, test), found.run,
					   found.current };

		if (seen.run == FG_NONE)
			FG_PUSH(search->recurring, seen);
		else if (found.seen)
			FG_PUSH(search->once, seen);
	}
	FG_SORT(search->once, compare_appearances);
	FG_SORT(search->recurring, compare_appearances);
}

static void make_scanner(struct search *search)
{
	struct fg_buf pattern = { 0 };

	for (size_t i = 0; i < FG_LENGTH(kinds); i++)
		fg_buf_addf(&pattern, "%s(%s)", i ? "|" : "", kinds[i].pattern);
	search->scanner.source = pattern.data;
	fg_regex_compile(&search->scanner, NULL);
	fg_buf_release(&pattern);
}

struct token {
	size_t start, end;
	int kind;
};

/* Moves on from `token`, which starts out zeroed. */
static bool next_token(struct search *search, const char *id, struct token *token)
{
	struct fg_regex_match match;

	if (!fg_regex_search(&search->scanner, id, strlen(id), token->end, &match))
		return false;
	*token = (struct token){ match.groups[0].start, match.groups[0].end, match.last - 1 };
	return true;
}

static void count_tokens(struct search *search, const struct appearance *seen)
{
	for (struct token token = { 0 }; next_token(search, seen->id, &token);) {
		uint32_t number = fg_map_add(&search->tokens, seen->id + token.start,
					     token.end - token.start);

		if (number >= search->token_runs.count)
			FG_PUSH(search->token_runs, (struct run_count){ 0 });
		count_run(&search->token_runs.items[number], seen->run);
	}
}

/* Fills search->template, and returns whether it has a placeholder. */
static bool make_template(struct search *search, const struct appearance *seen)
{
	const char *id = seen->id;
	size_t done = 0;

	fg_buf_cut(&search->template, 0);
	for (struct token token = { 0 };
	     !strchr(id, PLACEHOLDER) && next_token(search, id, &token);) {
		uint32_t number =
			fg_map_find(&search->tokens, id + token.start, token.end - token.start);
		bool stable = number < search->token_runs.count &&
			      search->token_runs.items[number].runs >= STABLE_RUNS;

		search->has_stable[token.kind] |= stable || seen->run == FG_NONE;
		if (stable)
			continue;
		fg_buf_add(&search->template, id + done, token.start - done);
		fg_buf_addf(&search->template, "%c%d", PLACEHOLDER, token.kind);
		done = token.end;
	}
	fg_buf_adds(&search->template, id + done);
	return done > 0;
}

static void add_to_cluster(struct search *search, const struct appearance *seen)
{
	uint32_t number = fg_map_adds(&search->templates, search->template.data);

	if (number >= search->clusters.count)
		FG_PUSH(search->clusters, (struct cluster){ 0 });
	struct cluster *cluster = &search->clusters.items[number];

	if (cluster->run_count.last != seen->run || !cluster->example)
		cluster->example = seen->id;
	count_run(&cluster->run_count, seen->run);
	cluster->ids++;
	cluster->current |= seen->current;
}

/*
 * Quotes text for a pattern, leaving nothing that is special in a settings file, a shell or
 * Markdown.
 */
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

static void add_exception(struct cluster *cluster, const char *id)
{
	fg_buf_adds(&cluster->exceptions, "(?!");
	add_literal(&cluster->exceptions, id, strlen(id));
	fg_buf_adds(&cluster->exceptions, "$)");
	cluster->recurring++;
}

static void find_clusters(struct search *search)
{
	for (size_t i = 0; i < search->once.count; i++)
		count_tokens(search, &search->once.items[i]);
	for (size_t i = 0; i < search->once.count; i++)
		if (make_template(search, &search->once.items[i]))
			add_to_cluster(search, &search->once.items[i]);
	for (size_t i = 0; i < search->recurring.count && search->clusters.count; i++) {
		make_template(search, &search->recurring.items[i]);
		uint32_t number = fg_map_finds(&search->templates, search->template.data);

		if (number < search->clusters.count)
			add_exception(&search->clusters.items[number],
				      search->recurring.items[i].id);
	}
}

/* A rule that matches only this template: it captures the fixed parts and replaces the tokens. */
static void add_exact_rule(struct fg_buf *rule, const char *template, const struct cluster *cluster)
{
	struct fg_buf replacement = { 0 };

	fg_buf_addf(rule, "^%s",
		    cluster->recurring <= MOST_EXCEPTIONS ? fg_buf_text(&cluster->exceptions) : "");
	for (int group = 1; *template; group++) {
		size_t length = strcspn(template, (const char[]){ PLACEHOLDER, '\0' });

		fg_buf_addc(rule, '(');
		add_literal(rule, template, length);
		fg_buf_addc(rule, ')');
		fg_buf_addf(&replacement, "${%d}", group);
		template += length;
		if (!*template)
			break;
		fg_buf_adds(rule, kinds[template[1] - '0'].pattern);
		fg_buf_adds(&replacement, kinds[template[1] - '0'].word);
		template += 2;
	}
	fg_buf_addf(rule, "$ => %s", fg_buf_text(&replacement));
	fg_buf_release(&replacement);
}

/* One short rule serves every test, unless it would also rename an id that is stable. */
static const struct kind *write_rule(struct fg_buf *rule, const struct search *search,
				     uint32_t cluster)
{
	const char *template = fg_map_key(&search->templates, cluster);
	int first = strchr(template, PLACEHOLDER)[1] - '0';
	bool general = kinds[first].anywhere && !search->has_stable[first];

	for (const char *at = template; (at = strchr(at, PLACEHOLDER)); at++)
		general &= at[1] - '0' == first;
	if (general)
		fg_buf_addf(rule, "%s => %s", kinds[first].pattern, kinds[first].word);
	else
		add_exact_rule(rule, template, &search->clusters.items[cluster]);
	return &kinds[first];
}

static void write_cluster(cJSON *list, const struct search *search, uint32_t number)
{
	const struct cluster *cluster = &search->clusters.items[number];
	struct fg_buf rule = { 0 };
	const struct kind *kind = write_rule(&rule, search, number);
	cJSON *item = list->child;

	while (item && !fg_json_is(item, "rule", rule.data))
		item = item->next;
	if (!item && cJSON_GetArraySize(list) < MOST_RULES) {
		item = fg_json_set_object(list, NULL);
		fg_json_set_text(item, "varies", kind->name);
		fg_json_set_text(item, "example", cluster->example);
		fg_json_set_text(item, "rule", rule.data);
	}
	if (item) {
		fg_json_set_count(item, "tests", fg_json_count(item, "tests") + 1);
		fg_json_set_count(item, "ids", fg_json_count(item, "ids") + cluster->ids);
	}
	fg_buf_release(&rule);
}

static bool is_unstable(const struct cluster *cluster)
{
	return cluster->current && cluster->run_count.runs >= FEWEST_RUNS &&
	       cluster->ids >= NEW_PER_RECURRING * cluster->recurring;
}

void fg_unstable_ids_write(cJSON *summary, const struct fg_history *history)
{
	struct search search = { 0 };
	cJSON *list = NULL;

	split_by_appearance(&search, history);
	if (search.once.count >= FEWEST_RUNS) {
		make_scanner(&search);
		find_clusters(&search);
	}
	for (uint32_t i = 0; i < search.clusters.count; i++) {
		if (!is_unstable(&search.clusters.items[i]))
			continue;
		if (!list)
			list = fg_json_set_array(summary, "unstable_ids");
		write_cluster(list, &search, i);
	}
	for (size_t i = 0; i < search.clusters.count; i++)
		fg_buf_release(&search.clusters.items[i].exceptions);
	fg_regex_release(&search.scanner);
	fg_map_release(&search.tokens);
	fg_map_release(&search.templates);
	fg_buf_release(&search.template);
	free(search.once.items);
	free(search.recurring.items);
	free(search.token_runs.items);
	free(search.clusters.items);
}
