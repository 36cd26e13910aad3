#include "store/sweeps/lookup.h"

#include "base/map.h"
#include "base/text.h"
#include "io/files.h"
#include "records/untyped.h"
#include "secrets/redact.h"
#include "store/jsonl/finding_file.h"
#include "store/store.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CANDIDATES = 20 };

/* How well a name fits an id, worst first. A loose fit ignores case and punctuation. */
enum fit { NO_FIT, LOOSE_PART, PART, LOOSE_END, END, WHOLE };

static bool in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

/* Lower-case words, so that pytest's tests/test_a.py::Cart::b finds tests.test_a.Cart::b. */
static char *loosen(const char *text)
{
	struct fg_buf words = { 0 };

	for (; *text; text++) {
		if (fg_starts_with(text, ".py::"))
			text += strlen(".py");
		if (in_word(*text))
			fg_buf_addc(&words, (char)tolower((unsigned char)*text));
		else if (words.length && words.data[words.length - 1] != ' ')
			fg_buf_addc(&words, ' ');
	}
	if (words.length && words.data[words.length - 1] == ' ')
		fg_buf_cut(&words, words.length - 1);
	return fg_buf_take(&words);
}

static bool ends_with_words(const char *id, const char *name)
{
	size_t before = strlen(id) - strlen(name);

	return fg_ends_with(id, name) && (!before || !in_word(id[before - 1]));
}

static enum fit fit_of(const char *id, const char *name)
{
	char *loose_id = loosen(id), *loose_name = loosen(name);
	enum fit fit = NO_FIT;

	if (fg_equal(id, name))
		fit = WHOLE;
	else if (ends_with_words(id, name))
		fit = END;
	else if (*loose_name && ends_with_words(loose_id, loose_name))
		fit = LOOSE_END;
	else if (strstr(id, name))
		fit = PART;
	else if (*loose_name && strstr(loose_id, loose_name))
		fit = LOOSE_PART;
	free(loose_id);
	free(loose_name);
	return fit;
}

/* A stage that was killed, or met a full disk, may have left half of its last line. */
static void read_tests(const char *sweep, const char *stage, bool may_be_cut, fg_record_list *tests)
{
	char *plain = fg_format("%s/%s.jsonl", sweep, stage), *packed = fg_format("%s.gz", plain);
	const char *path = fg_exists(plain) ? plain : packed;
	struct fg_lines in;

	if (fg_exists(path)) {
		fg_lines_open(&in, path);
		while (fg_lines_next(&in)) {
			cJSON *record = fg_jsonl_parse(&in);

			if (!record && !(may_be_cut && in.unfinished))
				fg_lines_die(&in, "not a record; run fg-sweep again");
			if (fg_json_is(record, "kind", "test"))
				FG_PUSH(*tests, record);
			else
				cJSON_Delete(record);
		}
		fg_lines_close(&in);
	}
	free(packed);
	free(plain);
}

/* A stage may not have run, or may have failed and lost records; the gate's are always whole. */
static void read_last_stage(const char *sweep, fg_record_list *tests)
{
	static const char *const last_first[] = { "act", "regate", "ask", "blame", "cause" };

	read_tests(sweep, "gate", false, tests);
	for (size_t i = 0; i < FG_LENGTH(last_first); i++) {
		fg_record_list later = { 0 };

		read_tests(sweep, last_first[i], true, &later);
		if (later.count >= tests->count) {
			fg_record_list_release(tests);
			*tests = later;
			return;
		}
		fg_record_list_release(&later);
	}
}

static _Noreturn void die_ambiguous(const struct fg_map *ids, const char *name)
{
	for (uint32_t i = 0; i < FG_MIN(fg_map_count(ids), MAX_CANDIDATES); i++)
		fg_warn("  %s", fg_map_key(ids, i));
	fg_die("'%s' is part of %u tests' ids; give more of one", name, fg_map_count(ids));
}

/*
 * A test may have several records. One with a verdict is best, then one that fg-gate marked
 * screened.
 */
static int weight_of(const cJSON *record)
{
	if (fg_json_get(record, "verdict"))
		return 2;
	return fg_json_get(record, "screened") != NULL;
}

static const cJSON *choose(const fg_record_list *tests, const char *name)
{
	struct fg_map ids = { 0 };
	const cJSON *chosen = NULL;
	enum fit best = LOOSE_PART;

	for (size_t i = 0; i < tests->count; i++) {
		const cJSON *test = tests->items[i];
		enum fit fit = fit_of(fg_json_text(test, "test"), name);

		if (fit < best)
			continue;
		if (fit > best) {
			fg_map_release(&ids);
			chosen = NULL;
			best = fit;
		}
		fg_map_adds(&ids, fg_json_text(test, "test"));
		if (!chosen || weight_of(test) >= weight_of(chosen))
			chosen = test;
	}
	if (fg_map_count(&ids) > 1)
		die_ambiguous(&ids, name);
	fg_map_release(&ids);
	return chosen;
}

static void warn_of_omitted(const fg_record_list *tests)
{
	for (size_t i = 0; i < tests->count; i++)
		if (fg_record_more_tests(tests->items[i]))
			fg_warn("%ld tests that failed only when a whole run did have no record; '%s' stands for them, and fg-sweep --all gives each its own",
				fg_record_more_tests(tests->items[i]),
				fg_json_text(tests->items[i], "test"));
}

/* Adds a bare record for each test that only the findings know, and gives all their findings. */
static void add_findings(const struct fg_finding_file *findings, fg_record_list *tests)
{
	struct fg_map swept = { 0 };

	for (size_t i = 0; i < tests->count; i++)
		fg_map_adds(&swept, fg_json_text(tests->items[i], "test"));
	for (size_t i = 0; i < findings->list.count; i++) {
		if (fg_map_finds(&swept, findings->list.items[i].test) != FG_NONE)
			continue;
		cJSON *record = fg_record_new("test");

		fg_json_set_text(record, "test", findings->list.items[i].test);
		fg_json_set_nonempty(record, "file", findings->list.items[i].file);
		FG_PUSH(*tests, record);
	}
	for (size_t i = 0; i < tests->count; i++)
		fg_finding_file_annotate(findings, tests->items[i]);
	fg_map_release(&swept);
}

const cJSON *fg_sweep_find_test(const char *store, const char *name, fg_record_list *tests)
{
	fg_store_check(store);
	char *sweep = fg_format("%s/" FG_STORE_LATEST_SWEEP, store),
	     *path = fg_store_path(store, FG_STORE_FINDINGS), *redacted = fg_redacted_test_id(name);
	struct fg_finding_file findings = { 0 };

	fg_finding_file_read(&findings, path);
	if (fg_is_folder(sweep))
		read_last_stage(sweep, tests);
	else if (!findings.list.count)
		fg_die("the store at %s holds no sweep and no finding; run fg-sweep first, or fg-scan",
		       store);
	add_findings(&findings, tests);
	fg_finding_file_release(&findings);
	free(path);
	const cJSON *chosen = choose(tests, redacted);

	if (!chosen)
		warn_of_omitted(tests);
	free(redacted);
	free(sweep);
	return chosen;
}

const cJSON *fg_sweep_record_of(const char *store, const char *test, fg_record_list *tests)
{
	char *sweep = fg_format("%s/" FG_STORE_LATEST_SWEEP, store);
	const cJSON *chosen = NULL;

	if (fg_is_folder(sweep))
		read_last_stage(sweep, tests);
	for (size_t i = 0; i < tests->count; i++)
		if (fg_same_test(fg_json_text(tests->items[i], "test"), test) &&
		    (!chosen || weight_of(tests->items[i]) >= weight_of(chosen)))
			chosen = tests->items[i];
	free(sweep);
	return chosen;
}
