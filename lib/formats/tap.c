/* The Test Anything Protocol, versions 12 to 14; see flakeguard-reports(5). */
#include "base/text.h"
#include "formats/common/format.h"
#include "formats/common/line_reader.h"
#include "formats/common/result_builder.h"
#include "formats/junit_dialect.h"
#include "formats/tap_line.h"
#include "reports/fields.h"
#include "reports/test_id.h"

#include <stdlib.h>
#include <string.h>

enum { DEPTH_LIMIT = 100, GROUP_LIMIT = 1000000, SUBTEST_INDENT = 4 };

/* A block of subtests. Its name comes last, on the point that closes it. The first is the file. */
struct group {
	fg_text_offset name;
	uint32_t parent;
	bool script; /* a file that prove ran */
};

struct level {
	uint32_t group;
	long planned, points; /* -1 with no plan */
	long failed;
};

struct tap {
	struct fg_results *report;
	struct fg_line_reader lines;
	FG_ARRAY(struct group) groups;
	FG_ARRAY(uint32_t) group_of; /* by row */
	struct level levels[DEPTH_LIMIT + 1];
	size_t depth;
	uint32_t script; /* the group of the file that prove is showing, or 0 */
	bool totals_due; /* without prove's last lines, whole files may be missing */

	struct fg_result_builder builder; /* of the last point, while its diagnostics may follow */
	struct fg_buf name;
	bool pending, after_point, bailed;
	size_t yaml_indent; /* of the open block, plus one; or 0 */
	bool in_message;
};

static void add_line(struct fg_buf *text, const char *line)
{
	fg_body_add(text, line, strlen(line));
	fg_body_add(text, "\n", 1);
}

static void add_pending(struct tap *tap)
{
	if (tap->pending)
		fg_result_builder_emit(&tap->builder, tap->report);
	tap->pending = false;
}

/* Replaces the contents of `out` with a YAML scalar that fits on one line. */
static void set_scalar(struct fg_buf *out, const char *value)
{
	size_t length = strlen(value);
	bool quoted =
		length > 1 && (*value == '\'' || *value == '"') && value[length - 1] == *value;

	fg_buf_cut(out, 0);
	fg_body_add(out, value + quoted, quoted ? length - 2 : length);
}

static const char *value_of(const char *text, const char *key)
{
	if (!fg_starts_with(text, key))
		return NULL;
	text += strlen(key);
	return text + strspn(text, " ");
}

/* TAP defines no keys, so the whole block is the detail, and a few usual keys are picked out. */
static void on_yaml(struct tap *tap, const char *text)
{
	struct fg_result_builder *builder = &tap->builder;
	const char *value;

	if (tap->in_message && (*text == ' ' || !*text))
		add_line(&builder->message, text + strspn(text, " "));
	else
		tap->in_message = false;
	if ((value = value_of(text, "duration_ms:"))) {
		int64_t thousandfold = fg_parse_duration(value);

		builder->result.microseconds =
			thousandfold < 0 ? thousandfold : thousandfold / 1000;
		return;
	}
	if (!builder->message.length &&
	    ((value = value_of(text, "message:")) || (value = value_of(text, "error:")))) {
		tap->in_message = !*value || *value == '|' || *value == '>';
		set_scalar(&builder->message, tap->in_message ? "" : value);
	}
	add_line(&builder->body, text);
}

/* Returns false if the line is no part of a YAML block. */
static bool take_yaml(struct tap *tap, const char *text, const struct fg_tap_line *line)
{
	const char *mark = text + line->indent;

	if (!tap->yaml_indent) {
		if (!tap->after_point || !line->indent || !fg_starts_with(mark, "---") ||
		    mark[3 + strspn(mark + 3, " ")])
			return false;
		tap->yaml_indent = line->indent + 1;
		tap->in_message = false;
		return true;
	}
	size_t indent = tap->yaml_indent - 1;
	bool outside = line->kind != FG_TAP_BLANK && line->indent < indent;

	/* Some producers do not indent the later lines of a message. */
	if (outside && line->kind != FG_TAP_OTHER) {
		tap->yaml_indent = 0;
		return false;
	}
	if (line->indent == indent && fg_starts_with(mark, "...") &&
	    !mark[3 + strspn(mark + 3, " ")])
		tap->yaml_indent = 0;
	else if (tap->pending)
		on_yaml(tap, text + FG_MIN(indent, line->indent));
	return true;
}

static void check_plan(struct tap *tap, const struct level *level, bool needed)
{
	if (level->planned < 0 && needed)
		fg_results_warn(tap->report, "it has no plan (1..N); did its run finish?");
	else if (level->planned >= 0 && level->planned != level->points)
		fg_results_warn(
			tap->report, "%ld test%s planned and %ld reported; did its run finish?",
			level->planned, level->planned == 1 ? " was" : "s were", level->points);
}

static void descend(struct tap *tap, size_t depth)
{
	if (depth > DEPTH_LIMIT || tap->groups.count > GROUP_LIMIT)
		fg_results_refuse(tap->report,
				  "subtests are nested over %d deep, or in over %d blocks",
				  DEPTH_LIMIT, GROUP_LIMIT);
	while (tap->depth < depth && !tap->report->problem) {
		FG_PUSH(tap->groups, (struct group){ .parent = tap->levels[tap->depth].group });
		tap->levels[++tap->depth] =
			(struct level){ .group = (uint32_t)tap->groups.count - 1, .planned = -1 };
	}
}

/* Leaves the blocks below `depth`, and returns what they held. */
static struct level ascend(struct tap *tap, size_t depth)
{
	struct level inner = { 0 };

	for (; tap->depth > depth; tap->depth--) {
		const struct level *level = &tap->levels[tap->depth];

		check_plan(tap, level, false);
		inner.group = level->group;
		inner.points += level->points;
		inner.failed += level->failed;
	}
	return inner;
}

static void on_point(struct tap *tap, const struct fg_tap_line *line, size_t depth)
{
	struct fg_tap_point point = fg_tap_point(line, &tap->name);
	struct level inner = ascend(tap, depth), *level = &tap->levels[depth];

	level->points++;
	level->failed += point.status == FG_FAIL;
	/* Numbers shift as tests are added, so one serves only where there is nothing else. */
	if (!tap->name.length)
		fg_buf_addf(&tap->name, "test %ld",
			    line->number < 0 ? level->points : line->number);
	fg_text_offset name = fg_results_keep(tap->report, tap->name.data, tap->name.length);

	if (inner.points) {
		tap->groups.items[inner.group].name = name;
		if (point.status == FG_FAIL && !inner.failed)
			fg_warn_outside_tests(tap->report, tap->name.data);
		return;
	}
	fg_result_builder_start(&tap->builder, point.status, point.microseconds);
	fg_body_add(&tap->builder.message, point.reason, strlen(point.reason));
	tap->builder.result.test = name;
	FG_PUSH(tap->group_of, level->group);
	tap->pending = true;
}

/* Several programs' output may be joined, and each answers for its own plan. */
static void end_document(struct tap *tap)
{
	if (tap->depth)
		fg_results_warn(tap->report,
				"a block of subtests never ended; did its run finish?");
	ascend(tap, 0);
	check_plan(tap, tap->levels, true);
	tap->levels[0] = (struct level){ .group = tap->script, .planned = -1 };
}

/* The length of the path in "t/cart.t .... ", with which prove -v starts a file; or 0. */
static size_t script_length(const char *text)
{
	const char *dots = strstr(text, " ..");
	const char *end = dots ? dots + 1 + strspn(dots + 1, ".") : NULL;

	return end && fg_equal(end, " ") && !strchr("# \t", *text) ? (size_t)(dots - text) : 0;
}

static void start_script(struct tap *tap, const char *path, size_t length)
{
	add_pending(tap);
	if (tap->script || tap->levels->points)
		end_document(tap);
	FG_PUSH(tap->groups, (struct group){ .name = fg_results_keep(tap->report, path, length),
					     .script = true });
	tap->levels->group = tap->script = (uint32_t)tap->groups.count - 1;
	/* A build's "making the tests ... " looks the same, but promises no totals. */
	tap->totals_due = !memchr(path, ' ', length) && memchr(path, '.', length);
}

/* Returns true for prove's own lines, of which a bare "ok" would pass for a test. */
static bool take_prove(struct tap *tap, const char *text, const struct fg_tap_line *line)
{
	const struct level *top = tap->levels;
	/* With --timer, the time of day comes first. */
	const char *clock = *text == '[' ? strstr(text, "] ") : NULL,
		   *path = clock ? clock + 2 : text;
	size_t length = line->kind == FG_TAP_OTHER ? script_length(path) : 0;
	bool verdict = fg_starts_with(text, "Dubious, test returned") ||
		       fg_equal(text, "Test Summary Report") ||
		       (top->points == top->planned && fg_starts_with(text, "ok"));

	if (fg_starts_with(text, "Files="))
		tap->totals_due = false;
	if (length)
		start_script(tap, path, length);
	if (length || !tap->script || !verdict)
		return length > 0;
	add_pending(tap);
	if (*text == 'D' && !fg_perl_status_is_explained(text, top->failed))
		fg_warn_outside_tests(tap->report, text);
	return true;
}

/* The closing totals of tape, node-tap and Node would give the last failure a varying message. */
static bool is_diagnostic(const char *comment)
{
	return !FG_STARTS_WITH_ANY(comment, "Subtest", "Looks like you", "tests ", "time=");
}

static void on_line(struct tap *tap, const char *text)
{
	struct fg_tap_line line = fg_tap_line(text);
	size_t depth = line.indent / SUBTEST_INDENT;
	const struct level *top = tap->levels;

	if (take_yaml(tap, text, &line) || line.kind == FG_TAP_BLANK ||
	    take_prove(tap, text, &line))
		return;
	tap->after_point = line.kind == FG_TAP_POINT;
	if (line.kind == FG_TAP_OTHER ||
	    (line.kind == FG_TAP_COMMENT && is_diagnostic(line.rest))) {
		if (tap->pending && tap->builder.result.status == FG_FAIL)
			add_line(&tap->builder.body, line.rest);
		return;
	}
	add_pending(tap);
	if (line.kind == FG_TAP_BAIL_OUT) {
		fg_warn_outside_tests(tap->report, line.rest);
		tap->bailed = true;
	} else if (line.kind == FG_TAP_VERSION && !depth && (top->points || top->planned >= 0)) {
		end_document(tap);
	} else if (line.kind == FG_TAP_PLAN || line.kind == FG_TAP_POINT) {
		if (!depth && top->planned >= 0 &&
		    (line.kind == FG_TAP_PLAN || (line.number == 1 && top->points == top->planned)))
			end_document(tap);
		descend(tap, depth);
		if (tap->report->problem)
			return;
		if (line.kind == FG_TAP_PLAN)
			tap->levels[depth].planned = line.number;
		else
			on_point(tap, &line, depth);
	}
}

/* Puts the name of the group, which is already whole, before `name`. */
static fg_text_offset qualified(struct tap *tap, uint32_t group, fg_text_offset name)
{
	const char *outer = fg_results_text(tap->report, tap->groups.items[group].name);
	const char *joint = tap->groups.items[group].script ? "::" : " > ";
	struct fg_buf *id = &tap->builder.id;

	fg_buf_cut(&tap->name, 0);
	fg_buf_addf(&tap->name, "%s%s%s", outer, *outer && name ? joint : "",
		    fg_results_text(tap->report, name));
	fg_test_id(id, "", "", tap->name.data);
	return fg_equal(fg_buf_text(id), fg_results_text(tap->report, name))
		       ? name
		       : fg_results_keep(tap->report, id->data, id->length);
}

static void identify_all(struct tap *tap)
{
	struct fg_results *report = tap->report;

	for (size_t i = 1; i < tap->groups.count && !report->problem; i++) {
		struct group *group = &tap->groups.items[i];

		group->name = qualified(tap, group->parent, group->name);
	}
	for (size_t i = 0; i < tap->group_of.count && !report->problem; i++)
		report->results.items[i].test =
			qualified(tap, tap->group_of.items[i], report->results.items[i].test);
}

static void read_tap(struct fg_stream *in, struct fg_results *report)
{
	struct tap tap = { .report = report, .lines.in = in, .levels[0].planned = -1 };

	FG_PUSH(tap.groups, (struct group){ 0 });
	while (!report->problem && !tap.bailed && fg_line_reader_next(&tap.lines))
		on_line(&tap, tap.lines.line.data);
	add_pending(&tap);
	bool complete = tap.bailed || tap.levels->planned == tap.levels->points;

	if (tap.yaml_indent || (tap.lines.unended && !complete))
		fg_results_refuse_cut_off(report, tap.lines.number);
	fg_line_reader_release(&tap.lines);
	end_document(&tap);
	if (tap.totals_due)
		fg_results_warn(report, "prove's closing totals are missing; did its run finish?");
	identify_all(&tap);
	fg_result_builder_release(&tap.builder);
	fg_buf_release(&tap.name);
	free(tap.groups.items);
	free(tap.group_of.items);
}

const struct fg_report_format fg_tap_format = {
	.name = "tap",
	.recognises = fg_is_tap,
	.read = read_tap,
	.extension = ".tap",
};
