#include "lint/survey.h"

#include "io/files.h"

#include <stdlib.h>
#include <string.h>

/* A file, or as much of it as a diff shows. A line whose number is 0 stands for unknown text. */
typedef FG_ARRAY(struct fg_diff_line) view;

/* How many of the lines so far were added, and how many were added or cut. */
struct running {
	long added, edited;
};

struct checked {
	const char *path;
	const view *lines;
	struct running *upto; /* by line of the view, from 1 */
};

static long clamp(const struct checked *file, long line)
{
	return FG_MAX(1, FG_MIN(line, (long)file->lines->count));
}

static struct running within(const struct checked *file, long first, long last)
{
	struct running from = file->upto[clamp(file, first) - 1];
	struct running to = file->upto[clamp(file, FG_MAX(first, last))];

	return (struct running){ to.added - from.added, to.edited - from.edited };
}

/* The number in the real file; for unknown text, that of the next known line. */
static long real_line(const struct checked *file, long line)
{
	for (size_t i = (size_t)clamp(file, line) - 1; i < file->lines->count; i++)
		if (file->lines->items[i].number)
			return file->lines->items[i].number;
	return 1;
}

static bool is_new(struct fg_survey *survey, const char *path, long line, const char *name)
{
	char *key = fg_format("%ld %s\n%s", line, name, path);
	uint32_t known = fg_map_count(&survey->seen);
	bool fresh = fg_map_adds(&survey->seen, key) == known;

	free(key);
	return fresh;
}

static void add_finding(struct fg_survey *survey, const struct checked *file,
			const struct fg_lint_finding *finding)
{
	if (!within(file, finding->line, finding->end_line).added ||
	    fg_strings_have(&survey->disabled, finding->rule))
		return;
	long line = real_line(file, finding->line);

	if (!is_new(survey, file->path, line, finding->rule))
		return;
	cJSON *record = fg_record_new("finding");

	fg_json_set_text(record, "rule", finding->rule);
	fg_json_set_text(record, "severity", fg_severity_names[finding->severity]);
	fg_json_set_text(record, "file", file->path);
	fg_json_set_count(record, "line", line);
	fg_json_set_nonempty(record, "test", finding->test);
	fg_json_set_text(record, "message", finding->message);
	fg_json_set_nonempty(record, "suggestion", finding->suggestion);
	fg_json_set_text(record, "source", "lint");
	FG_PUSH(survey->records, record);
}

static void add_test(struct fg_survey *survey, const struct checked *file,
		     const struct fg_lint_test *test)
{
	if (!*test->id || !within(file, test->first_line, test->last_line).edited ||
	    !is_new(survey, file->path, 0, test->id))
		return;
	cJSON *record = fg_record_new("test");

	fg_json_set_text(record, "test", test->id);
	fg_json_set_text(record, "file", file->path);
	fg_json_set_count(record, "line", real_line(file, test->first_line));
	FG_PUSH(survey->records, record);
}

static void check(struct fg_survey *survey, const char *path, const view *lines)
{
	struct checked file = { path, lines, fg_alloc(lines->count + 1, sizeof(*file.upto)) };
	struct fg_buf text = { 0 };
	fg_lint_findings findings = { 0 };
	fg_lint_tests tests = { 0 };

	for (size_t i = 0; i < lines->count; i++) {
		const struct fg_diff_line *line = &lines->items[i];

		fg_buf_add(&text, line->text, line->length);
		fg_buf_addc(&text, '\n');
		file.upto[i + 1].added = file.upto[i].added + line->added;
		file.upto[i + 1].edited = file.upto[i].edited + (line->added || line->cut);
	}
	if (file.upto[lines->count].edited && !memchr(fg_buf_text(&text), 0, text.length)) {
		survey->files++;
		fg_lint_check(survey->linter, path, text.data, text.length, &findings, &tests);
	}
	for (size_t i = 0; survey->list_tests && i < tests.count; i++)
		add_test(survey, &file, &tests.items[i]);
	for (size_t i = 0; !survey->list_tests && i < findings.count; i++)
		add_finding(survey, &file, &findings.items[i]);
	free(findings.items);
	free(tests.items);
	free(file.upto);
	fg_buf_release(&text);
}

static view split(const struct fg_buf *text, bool added)
{
	const char *at = fg_buf_text(text), *end = at + text->length;
	view lines = { 0 };

	while (at < end) {
		struct fg_diff_line line = fg_diff_take_line(&at, end);

		line.number = (long)lines.count + 1;
		line.added = added;
		FG_PUSH(lines, line);
	}
	return lines;
}

void fg_survey_whole(struct fg_survey *survey, const char *path, const struct fg_buf *text)
{
	view lines = split(text, true);

	check(survey, path, &lines);
	free(lines.items);
}

static bool same_text(const struct fg_diff_line *a, const struct fg_diff_line *b)
{
	return a->length == b->length && !memcmp(a->text, b->text, a->length);
}

/* Marks the patch's changes in the whole file, if every line that it shows is there. */
static bool mark(view *whole, const struct fg_diff_file *patch)
{
	const struct fg_diff_line *lines = patch->lines.items;

	if (!whole->count)
		return false;
	for (size_t i = 0; i < patch->lines.count; i++)
		if (lines[i].number && (lines[i].number > (long)whole->count ||
					!same_text(&lines[i], &whole->items[lines[i].number - 1])))
			return false;
	for (size_t i = 0; i < patch->lines.count; i++) {
		if (lines[i].number) {
			whole->items[lines[i].number - 1].added |= lines[i].added;
			whole->items[lines[i].number - 1].cut |= lines[i].cut;
		}
	}
	return true;
}

/*
 * A gap of any size becomes one empty line. A hunk's heading often names its test, but git cuts
 * long ones short, so only one that opens a block is believed.
 */
static void check_hunks(struct fg_survey *survey, const char *path,
			const struct fg_diff_file *patch)
{
	const struct fg_diff_line gap = { .text = "" }, *heading = &gap;
	view lines = { 0 };
	long next = 1;

	for (size_t i = 0; i < patch->lines.count; i++) {
		const struct fg_diff_line *line = &patch->lines.items[i];

		if (line->number) {
			if (line->number != next)
				FG_PUSH(lines, gap);
			FG_PUSH(lines, *line);
			next = line->number + 1;
			if (line->length && !strchr(" \t", *line->text))
				heading = line;
		} else if (strchr(":{", line->text[line->length - 1]) &&
			   !same_text(line, heading)) {
			FG_PUSH(lines, *line);
			heading = line;
		}
	}
	check(survey, path, &lines);
	free(lines.items);
}

typedef FG_ARRAY(const struct fg_diff_file *) patch_list;

/* However many patches touch a file, it is read and checked whole only once. */
static void check_patches(struct fg_survey *survey, const char *path, const patch_list *patches,
			  bool use_work_tree)
{
	char *real = use_work_tree ? fg_project_locate(&survey->project, path) : NULL;
	struct fg_buf text = { 0 };
	long files = survey->files;

	if (real)
		fg_read_file(real, &text);
	view whole = split(&text, false);

	for (size_t i = 0; i < patches->count; i++)
		if (!mark(&whole, patches->items[i]))
			check_hunks(survey, path, patches->items[i]);
	check(survey, path, &whole);
	survey->files = FG_MIN(survey->files, files + 1);
	free(whole.items);
	fg_buf_release(&text);
	free(real);
}

/* Git names files from the top, and diff(1) from the current folder. Each gets one name. */
static char *settle_path(const struct fg_project *project, const char *path)
{
	char *real = fg_project_locate(project, path);

	if (!real && *project->here) {
		char *nearby = fg_format("%s%s", project->here, path);

		real = fg_project_locate(project, nearby);
		free(nearby);
	}
	char *settled = fg_strdup(real ? real + strlen(project->top) + 1 : path);

	free(real);
	return settled;
}

void fg_survey_diff(struct fg_survey *survey, const fg_diff *diff, bool use_work_tree)
{
	patch_list *patches = fg_alloc(diff->count + 1, sizeof(*patches));
	struct fg_map paths = { 0 };

	for (size_t i = 0; i < diff->count; i++) {
		const struct fg_diff_file *file = &diff->items[i];
		char *path = use_work_tree ? settle_path(&survey->project, file->path)
					   : fg_strdup(file->path);

		if (fg_project_holds_tests(&survey->project, path)) {
			patch_list *list = &patches[fg_map_adds(&paths, path)];

			FG_PUSH(*list, file);
		}
		free(path);
	}
	for (uint32_t i = 0; i < fg_map_count(&paths); i++) {
		check_patches(survey, fg_map_key(&paths, i), &patches[i], use_work_tree);
		free(patches[i].items);
	}
	fg_map_release(&paths);
	free(patches);
}

void fg_survey_release(struct fg_survey *survey)
{
	fg_linter_free(survey->linter);
	fg_project_release(&survey->project);
	fg_strings_release(&survey->disabled);
	fg_record_list_release(&survey->records);
	fg_map_release(&survey->seen);
}
