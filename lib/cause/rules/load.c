/* Reads rules files, and refuses one that would not do what its author meant. */
#include "base/number.h"
#include "cause/rules/rule.h"
#include "io/ini.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MATCH_STEPS = 100000, MATCH_KIBIBYTES = 2048, ID_LIMIT = 48 };

#define DEFAULT_CONFIDENCE 0.9

#include "cause/rules/code.ini.inc"
#include "cause/rules/general.ini.inc"
#include "cause/rules/machine.ini.inc"
#include "cause/rules/network.ini.inc"
#include "cause/rules/noise.ini.inc"
#include "cause/rules/tests.ini.inc"

static const struct {
	const char *name, *text;
} built_in[] = {
	{ "noise.ini", noise_ini },	{ "tests.ini", tests_ini },
	{ "code.ini", code_ini },	{ "machine.ini", machine_ini },
	{ "network.ini", network_ini }, { "general.ini", general_ini },
};

struct loader {
	struct fg_rules *rules;
	size_t first; /* this file's first rule */
	struct fg_lines lines;
	struct fg_buf line;
};

static void release_patterns(fg_rule_patterns *patterns)
{
	for (size_t i = 0; i < patterns->count; i++)
		fg_regex_release(&patterns->items[i].regex);
	free(patterns->items);
}

static void release_rule(struct fg_rule *rule)
{
	release_patterns(&rule->match);
	release_patterns(&rule->unless);
	release_patterns(&rule->with);
	for (size_t i = 0; i < rule->examples.count; i++)
		fg_strings_release(&rule->examples.items[i].lines);
	free(rule->examples.items);
	free(rule->id);
	free(rule->file);
	free(rule->explanation);
	free(rule->mitigation);
}

/* A rule gives way to one of the same name in a file that was read before its own. */
static void start_rule(struct loader *loader, const char *heading)
{
	struct fg_rules *rules = loader->rules;

	char *id = fg_strndup(heading + 1, strcspn(heading + 1, "]"));
	struct fg_rule rule = { .id = fg_strdup(fg_trim(id)),
				.file = fg_strdup(loader->lines.name),
				.line = loader->lines.number,
				.confidence = DEFAULT_CONFIDENCE };

	free(id);
	if (!*rule.id || strlen(rule.id) > ID_LIMIT)
		fg_lines_die(&loader->lines, "a rule's name takes 1 to %d bytes", ID_LIMIT);
	for (size_t i = 0; i < rules->list.count; i++) {
		if (!fg_equal(rules->list.items[i].id, rule.id))
			continue;
		if (i >= loader->first)
			fg_lines_die(&loader->lines, "line %ld has a rule '%s' too; rename one",
				     rules->list.items[i].line, rule.id);
		rule.replaced = true;
	}
	FG_PUSH(rules->list, rule);
}

/* A heading starts a rule even if no key follows it. */
static char *take_line(void *state, struct fg_lines *lines)
{
	struct loader *loader = state;

	fg_buf_cut(&loader->line, 0);
	fg_buf_add_utf8(&loader->line, lines->text, lines->length);
	char *line = fg_trim(loader->line.data);

	if (*line == '[' && strchr(line, ']'))
		start_rule(loader, line);
	return line;
}

static void add_pattern(struct loader *loader, fg_rule_patterns *patterns, const char *source)
{
	struct fg_rule_pattern pattern = { .line = loader->lines.number };
	struct fg_regex_error error;

	pattern.regex = (struct fg_regex){ .source = source,
					   .options = PCRE2_CASELESS | PCRE2_UTF,
					   .max_steps = MATCH_STEPS,
					   .max_kibibytes = MATCH_KIBIBYTES };
	if (!fg_regex_compile(&pattern.regex, &error))
		fg_lines_die(&loader->lines,
			     "bad pattern: %s after '%.*s'; plain text can go between \\Q and \\E",
			     error.text, (int)error.offset, source);
	FG_PUSH(*patterns, pattern);
}

static void add_example(struct loader *loader, struct fg_rule *rule, const char *key,
			const char *line)
{
	if (!fg_equal(key, "then"))
		FG_PUSH(rule->examples,
			(struct fg_rule_example){ .line = loader->lines.number,
						  .counter = fg_equal(key, "counterexample") });
	if (!rule->examples.count)
		fg_lines_die(&loader->lines,
			     "'then' continues an example, and none came before it");
	size_t length = strlen(line),
	       quoted = length > 1 && *line == '"' && line[length - 1] == '"';

	FG_PUSH(rule->examples.items[rule->examples.count - 1].lines,
		fg_strndup(line + quoted, length - 2 * quoted));
}

/* People write Network-Timeout for network_timeout, and lines_before for lines-before. */
static char *normalise(char *word, char separator)
{
	for (char *at = word; *at; at++)
		*at = (char)(strchr("-_ ", *at) ? separator : tolower((unsigned char)*at));
	return word;
}

static void set_cause(struct loader *loader, struct fg_rule *rule, const char *name)
{
	rule->name = fg_equal(name, "ignore") ? "ignore" : fg_cause_general(name).name;
	if (!fg_equal(rule->name, name))
		fg_lines_die(&loader->lines, "unknown cause '%s': expected %s or ignore", name,
			     fg_cause_names());
}

static void set_text(char **text, const char *value)
{
	free(*text);
	*text = fg_strdup(value);
}

/* Returns NULL, or what was expected instead of the value. */
static const char *set_scalar(struct loader *loader, struct fg_rule *rule, const char *key,
			      char *value)
{
	if (fg_equal(key, "confidence"))
		return fg_parse_share(value, &rule->confidence) &&
				       rule->confidence >= FG_RULE_MIN_CONFIDENCE
			       ? NULL
			       : "a number from 0.5 to 1";
	if (fg_equal(key, "lines-before"))
		return fg_parse_count(value, &rule->lines_before) ? NULL : "a whole number";
	if (fg_equal(key, "disabled"))
		return fg_parse_bool(value, &rule->disabled) ? NULL : "yes or no";
	if (!fg_equal(key, "verdict"))
		fg_lines_die(&loader->lines, "unknown key '%s'; flakeguard-causes(5) lists them",
			     key);
	if (fg_equal(normalise(value, '_'), "flaky"))
		rule->needs = FG_RULE_FLAKY;
	else if (fg_equal(value, "environment_break"))
		rule->needs = FG_RULE_ENVIRONMENT_BREAK;
	else
		return "flaky or environment_break";
	return NULL;
}

static void apply(struct loader *loader, struct fg_rule *rule, const char *key, char *value)
{
	const char *expected = NULL;

	if (!*value)
		fg_lines_die(&loader->lines, "'%s' has no value", key);
	if (fg_equal(key, "cause"))
		set_cause(loader, rule, normalise(value, '_'));
	else if (fg_equal(key, "match"))
		add_pattern(loader, &rule->match, value);
	else if (fg_equal(key, "unless"))
		add_pattern(loader, &rule->unless, value);
	else if (fg_equal(key, "with"))
		add_pattern(loader, &rule->with, value);
	else if (fg_equal(key, "explanation"))
		set_text(&rule->explanation, value);
	else if (fg_equal(key, "mitigation"))
		set_text(&rule->mitigation, value);
	else if (FG_EQUALS_ANY(key, "example", "counterexample", "then"))
		add_example(loader, rule, key, value);
	else
		expected = set_scalar(loader, rule, key, value);
	if (expected)
		fg_lines_die(&loader->lines, "bad value '%s' for '%s': expected %s", value, key,
			     expected);
}

static void take_key(void *state, const char *section, const char *name, char *value)
{
	struct loader *loader = state;
	struct fg_rules *rules = loader->rules;
	char *key = normalise(fg_strdup(name), '-');

	(void)section;
	if (rules->list.count == loader->first)
		fg_lines_die(&loader->lines, "'%s' belongs to no rule; put a [name] above it", key);
	apply(loader, &rules->list.items[rules->list.count - 1], key, value);
	free(key);
}

static void check_complete(const struct fg_rule *rule)
{
	if (rule->disabled)
		return;
	if (!rule->name || !rule->match.count)
		fg_die("%s:%ld: rule '%s' needs a '%s = ...' line", rule->file, rule->line,
		       rule->id, rule->name ? "match" : "cause");
	if (rule->lines_before && !fg_equal(rule->name, "ignore"))
		fg_die("%s:%ld: rule '%s' has 'lines-before', which needs 'cause = ignore'",
		       rule->file, rule->line, rule->id);
}

static void read_rules(struct loader *loader)
{
	struct fg_rules *rules = loader->rules;

	loader->first = rules->list.count;
	int bad_line = fg_ini_read(&loader->lines, &(struct fg_ini_handler){ take_line, take_key },
				   loader);

	if (bad_line)
		fg_die("%s:%d: expected 'key = value', a [name] or a # comment", loader->lines.name,
		       bad_line);
	for (size_t i = loader->first; i < rules->list.count; i++)
		check_complete(&rules->list.items[i]);
	fg_buf_release(&loader->line);
	fg_lines_close(&loader->lines);
}

static void check_examples(struct fg_rules *rules, const struct fg_rule *rule)
{
	for (size_t i = 0; i < rule->examples.count && !rule->disabled && !rule->replaced; i++) {
		char *problem = fg_rules_try_example(rules, rule, &rule->examples.items[i]);

		if (problem)
			fg_die("%s:%ld: %s", rule->file, rule->examples.items[i].line, problem);
	}
}

static void check_disabled(const struct fg_rules *rules, const struct fg_rule *rule)
{
	if (!rule->disabled || rule->match.count)
		return;
	for (size_t i = 0; i < rules->list.count; i++)
		if (&rules->list.items[i] != rule && fg_equal(rules->list.items[i].id, rule->id))
			return;
	fg_die("%s:%ld: there is no rule '%s' to disable; a record's cause.rule gives the name",
	       rule->file, rule->line, rule->id);
}

struct fg_rules *fg_rules_load(const fg_strings *files)
{
	struct fg_rules *rules = fg_alloc(1, sizeof(*rules));

	for (size_t i = files ? files->count : 0; i-- > 0;) {
		struct loader loader = { .rules = rules };

		fg_lines_open(&loader.lines, files->items[i]);
		read_rules(&loader);
	}
	size_t from_users = rules->list.count;

	for (size_t i = 0; i < FG_LENGTH(built_in); i++) {
		struct loader loader = { .rules = rules };

		fg_lines_open_text(&loader.lines, built_in[i].name, built_in[i].text);
		read_rules(&loader);
	}
	for (size_t i = 0; i < from_users; i++) {
		check_disabled(rules, &rules->list.items[i]);
		check_examples(rules, &rules->list.items[i]);
	}
	return rules;
}

void fg_rules_release(struct fg_rules *rules)
{
	for (size_t i = 0; i < rules->list.count; i++)
		release_rule(&rules->list.items[i]);
	free(rules->list.items);
	free(rules);
}
