#include "reports/convert/path_runs.h"

#include "base/map.h"
#include "base/regex.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NUMBERS = 16 };

/* The groups of `number_pattern`. The first that matches wins. */
enum kind { OF_RUN = 1, OF_CELL, PLAIN };

static struct fg_regex number_pattern = {
	.source = "(?i)((?:19|20)\\d\\d[-_./]?[01]\\d[-_./]?[0-3]\\d(?:[-_t ]\\d\\d[-_:.h]?\\d\\d"
		  "(?:[-_:.m]?\\d\\d)?z?)?(?!\\d)|"
		  "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|"
		  "(?<![a-z0-9])(?=[a-f]{0,40}\\d)[0-9a-f]{7,64}(?![a-z0-9])|\\d{5,}|"
		  "(?<![a-z])(?:run|build|attempt|retry|rerun|try|pr|pipeline)[-_ #]?\\d+)|"
		  "(\\d+(?:\\.\\d+)+|(?<![a-z])(?:py|python|pypy|node|java|jdk|ruby|php|shard|part)"
		  "[-_ ]?\\d{1,3}(?:\\.\\d+)*(?!\\d))|(\\d+)"
};

struct number {
	size_t start, end;
	enum kind kind;
};

/* A path as one text, with its numbers. Its shape is that text without them. */
struct parsed_path {
	char *text;
	struct number numbers[MOST_NUMBERS];
	size_t count;
	uint32_t shape;
};

/* How many values each number takes in the paths of one shape. */
struct shape {
	uint32_t values[MOST_NUMBERS];
};

struct search {
	struct fg_map shapes, values, runs;
	FG_ARRAY(struct shape) by_shape;
};

static void parse(struct search *search, struct parsed_path *path, const fg_strings *names)
{
	struct fg_buf text = { 0 }, shape = { 0 };
	struct fg_regex_match match;
	size_t at = 0;

	for (size_t i = 0; i < names->count; i++)
		fg_buf_addf(&text, "%s/", names->items[i]);
	path->text = fg_buf_take(&text);
	while (path->count < MOST_NUMBERS &&
	       fg_regex_search(&number_pattern, path->text, strlen(path->text), at, &match)) {
		struct number number = { match.groups[0].start, match.groups[0].end,
					 (enum kind)match.last };

		fg_buf_addf(&shape, "%.*s%c", (int)(number.start - at), path->text + at,
			    number.kind);
		path->numbers[path->count++] = number;
		at = number.end;
	}
	fg_buf_adds(&shape, path->text + at);
	path->shape = fg_map_adds(&search->shapes, fg_buf_text(&shape));
	if (path->shape == search->by_shape.count)
		FG_PUSH(search->by_shape, (struct shape){ 0 });
	for (size_t i = 0; i < path->count; i++) {
		struct number number = path->numbers[i];
		uint32_t known = fg_map_count(&search->values);

		search->by_shape.items[path->shape].values[i] +=
			fg_map_addf(&search->values, "%u %zu %.*s", path->shape, i,
				    (int)(number.end - number.start),
				    path->text + number.start) == known;
	}
	fg_buf_release(&shape);
}

/* The number that varies most, the outermost in a tie; MOST_NUMBERS if none varies. */
static size_t most_varied(const struct search *search, const struct parsed_path *path)
{
	const uint32_t *values = search->by_shape.items[path->shape].values;
	size_t best = MOST_NUMBERS;

	for (size_t i = 0; i < path->count; i++)
		if (path->numbers[i].kind != OF_CELL &&
		    values[i] > (best == MOST_NUMBERS ? 1 : values[best]))
			best = i;
	return best;
}

void fg_path_add_to_run(struct fg_report_path *path, const char *text, size_t length)
{
	fg_buf_addf(&path->run, "%.*s/", (int)length, text);
	if (!path->outer_run)
		path->outer_run = path->run.length;
}

/* A cell that has run only once has no number that varies, but shares one with its run. */
static void take_run(const struct search *search, struct parsed_path *parsed,
		     struct fg_report_path *path)
{
	size_t best = most_varied(search, parsed);

	for (size_t i = 0; i < parsed->count; i++) {
		char *text = parsed->text + parsed->numbers[i].start;
		size_t length = parsed->numbers[i].end - parsed->numbers[i].start;

		if (best == MOST_NUMBERS && fg_map_find(&search->runs, text, length) != FG_NONE)
			best = i;
		if (i != best && parsed->numbers[i].kind != OF_RUN)
			continue;
		fg_path_add_to_run(path, text, length);
		for (; length--; text++)
			*text = *text == '/' ? '/' : '\1';
	}
	const char *from = parsed->text;

	for (size_t i = 0; i < path->names.count; i++, from++) {
		char *to = path->names.items[i];

		for (; *from != '/'; from++)
			if (*from != '\1')
				*to++ = *from;
		*to = '\0';
	}
}

void fg_paths_take_runs(struct fg_report_path *paths, size_t count)
{
	struct parsed_path *parsed = fg_alloc(count, sizeof(*parsed));
	struct search search = { 0 };

	for (size_t i = 0; i < count; i++)
		parse(&search, &parsed[i], &paths[i].names);
	for (size_t i = 0; i < count; i++) {
		size_t best = most_varied(&search, &parsed[i]);

		if (best < MOST_NUMBERS)
			fg_map_add(&search.runs, parsed[i].text + parsed[i].numbers[best].start,
				   parsed[i].numbers[best].end - parsed[i].numbers[best].start);
	}
	for (size_t i = 0; i < count; i++) {
		take_run(&search, &parsed[i], &paths[i]);
		free(parsed[i].text);
	}
	fg_map_release(&search.shapes);
	fg_map_release(&search.values);
	fg_map_release(&search.runs);
	free(search.by_shape.items);
	free(parsed);
}
