#include "lint/session.h"

#include "io/files.h"

#include <stdlib.h>
#include <string.h>

/* A file, or as much of it as a diff shows. A line whose number is 0 stands for unknown text. */
typedef FG_ARRAY(struct fg_diff_line) line_list;

/* Running totals: lines that were added, and lines that were added or precede a deletion. */
struct change_counts {
	long added, edited;
};

struct checked_file {
	const char *path;
	const line_list *lines;
	struct change_counts *counts_up_to; /* indexed by position in `lines`, from 1 */
};

static long clamp(const struct checked_file *file, long line)
{
	return FG_MAX(1, FG_MIN(line, (long)file->lines->count));
}

static struct change_counts changes_within(const struct checked_file *file, long first, long last)
{
	struct change_counts from = file->counts_up_to[clamp(file, first) - 1];
	struct change_counts to = file->counts_up_to[clamp(file, FG_MAX(first, last))];

	return (struct change_counts){ to.added - from.added, to.edited - from.edited };
}

/* Converts a position in `lines` to a line of the file. Unknown text takes the next known line. */
static long real_line(const struct checked_file *file, long line)
{
	for (size_t i = (size_t)clamp(file, line) - 1; i < file->lines->count; i++)
		if (file->lines->items[i].number)
			return file->lines->items[i].number;
	return 1;
}

static bool is_new(struct fg_lint_session *session, const char *path, long line, const char *name)
{
	char *key = fg_format("%ld %s\n%s", line, name, path);
	bool fresh = fg_map_adds_new(&session->seen, key);

	free(key);
	return fresh;
}

static void add_finding(struct fg_lint_session *session, const struct checked_file *file,
			const struct fg_lint_finding *finding)
{
	if (!changes_within(file, finding->line, finding->end_line).added ||
	    fg_strings_have(&session->disabled, finding->rule))
		return;
	long line = real_line(file, finding->line);

	if (!is_new(session, file->path, line, finding->rule))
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
	FG_PUSH(session->records, record);
}

static void add_test(struct fg_lint_session *session, const struct checked_file *file,
		     const struct fg_lint_test *test)
{
	if (!*test->id || !changes_within(file, test->first_line, test->last_line).edited ||
	    !is_new(session, file->path, 0, test->id))
		return;
	cJSON *record = fg_record_new("test");

	fg_json_set_text(record, "test", test->id);
	fg_json_set_text(record, "file", file->path);
	fg_json_set_count(record, "line", real_line(file, test->first_line));
	FG_PUSH(session->records, record);
}

static void check(struct fg_lint_session *session, const char *path, const line_list *lines)
{
	struct checked_file file = { path, lines,
				     fg_alloc(lines->count + 1, sizeof(*file.counts_up_to)) };
	struct fg_buf text = { 0 };
	fg_lint_findings findings = { 0 };
	fg_lint_tests tests = { 0 };

	for (size_t i = 0; i < lines->count; i++) {
		const struct fg_diff_line *line = &lines->items[i];

		fg_buf_add(&text, line->text, line->length);
		fg_buf_addc(&text, '\n');
		file.counts_up_to[i + 1].added = file.counts_up_to[i].added + line->added;
		file.counts_up_to[i + 1].edited =
			file.counts_up_to[i].edited + (line->added || line->cut);
	}
	if (file.counts_up_to[lines->count].edited && !memchr(fg_buf_text(&text), 0, text.length)) {
		session->files++;
		fg_linter_check(session->linter, path, text.data, text.length, &findings, &tests);
	}
	for (size_t i = 0; session->list_tests && i < tests.count; i++)
		add_test(session, &file, &tests.items[i]);
	for (size_t i = 0; !session->list_tests && i < findings.count; i++)
		add_finding(session, &file, &findings.items[i]);
	free(findings.items);
	free(tests.items);
	free(file.counts_up_to);
	fg_buf_release(&text);
}

static line_list split(const struct fg_buf *text, bool added)
{
	const char *at = fg_buf_text(text), *end = at + text->length;
	line_list lines = { 0 };

	while (at < end) {
		struct fg_diff_line line = fg_diff_take_line(&at, end);

		line.number = (long)lines.count + 1;
		line.added = added;
		FG_PUSH(lines, line);
	}
	return lines;
}

void fg_lint_session_check_text(struct fg_lint_session *session, const char *path,
				const struct fg_buf *text)
{
	line_list lines = split(text, true);

	check(session, path, &lines);
	free(lines.items);
}

static bool same_text(const struct fg_diff_line *a, const struct fg_diff_line *b)
{
	return a->length == b->length && !memcmp(a->text, b->text, a->length);
}

/* Marks the lines of the whole file that the patch changes. False if the file disagrees with it. */
static bool mark_changes(line_list *whole, const struct fg_diff_file *patch)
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
 * Checks a patch without its file, with one empty line for each gap between hunks. A hunk's heading
 * often names its test, but git truncates long ones, so a heading is used only if it still ends by
 * opening a block.
 */
static void check_hunks(struct fg_lint_session *session, const char *path,
			const struct fg_diff_file *patch)
{
	const struct fg_diff_line gap = { .text = "" }, *heading = &gap;
	line_list lines = { 0 };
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
	check(session, path, &lines);
	free(lines.items);
}

typedef FG_ARRAY(const struct fg_diff_file *) patch_list;

/* However many patches touch a file, it is read and checked whole only once. */
static void check_patches(struct fg_lint_session *session, const char *path,
			  const patch_list *patches, bool use_work_tree)
{
	char *real = use_work_tree ? fg_project_find_file(&session->project, path) : NULL;
	struct fg_buf text = { 0 };
	long files = session->files;

	if (real)
		fg_read_file(real, &text);
	line_list whole = split(&text, false);

	for (size_t i = 0; i < patches->count; i++)
		if (!mark_changes(&whole, patches->items[i]))
			check_hunks(session, path, patches->items[i]);
	check(session, path, &whole);
	session->files = FG_MIN(session->files, files + 1);
	free(whole.items);
	fg_buf_release(&text);
	free(real);
}

/* Git names files from the root and diff(1) from the current folder. This gives a file one name. */
static char *canonical_path(const struct fg_project *project, const char *path)
{
	char *real = fg_project_find_file(project, path);

	if (!real && *project->here) {
		char *nearby = fg_format("%s%s", project->here, path);

		real = fg_project_find_file(project, nearby);
		free(nearby);
	}
	char *canonical = fg_strdup(real ? real + strlen(project->top) + 1 : path);

	free(real);
	return canonical;
}

void fg_lint_session_check_diff(struct fg_lint_session *session, const fg_diff *diff,
				bool use_work_tree)
{
	patch_list *patches = fg_alloc(diff->count + 1, sizeof(*patches));
	struct fg_map paths = { 0 };

	for (size_t i = 0; i < diff->count; i++) {
		const struct fg_diff_file *file = &diff->items[i];
		char *path = use_work_tree ? canonical_path(&session->project, file->path)
					   : fg_strdup(file->path);

		if (fg_project_is_test_file(&session->project, path)) {
			patch_list *list = &patches[fg_map_adds(&paths, path)];

			FG_PUSH(*list, file);
		}
		free(path);
	}
	for (uint32_t i = 0; i < fg_map_count(&paths); i++) {
		check_patches(session, fg_map_key(&paths, i), &patches[i], use_work_tree);
		free(patches[i].items);
	}
	fg_map_release(&paths);
	free(patches);
}

void fg_lint_session_open(struct fg_lint_session *session)
{
	*session = (struct fg_lint_session){ 0 };
	fg_project_open(&session->project);
	session->linter = fg_linter_new(session->project.top);
}

void fg_lint_session_release(struct fg_lint_session *session)
{
	fg_linter_free(session->linter);
	fg_project_release(&session->project);
	fg_strings_release(&session->disabled);
	fg_record_list_release(&session->records);
	fg_map_release(&session->seen);
}
