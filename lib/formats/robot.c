/* Robot Framework's output.xml, as robot and rebot write it; see flakeguard-reports(5). */
#include "base/text.h"
#include "formats/common/format.h"
#include "formats/common/result_builder.h"
#include "formats/common/xml.h"
#include "reports/fields.h"
#include "reports/test_id.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define HTML_MARK "*HTML*"

struct suite {
	size_t outer_length; /* of the full name of the suite around it */
	size_t first_result;
};

struct robot {
	struct fg_results *report;
	struct fg_result_builder builder;
	/* Suites nest directly under the root, so the innermost one's depth is their number. */
	struct suite suites[FG_XML_DEPTH_LIMIT];
	int depth;
	enum { IN_OTHER, IN_TEST, IN_TEARDOWN } child; /* the open child of that suite */
	struct fg_buf suite_name, source, name, message, value, *text;
	enum fg_status status;
	int64_t microseconds;
	bool run_failed;
};

static enum fg_status status_named(const char *word)
{
	static const struct fg_status_word words[] = {
		{ "PASS", FG_PASS },	{ "FAIL", FG_FAIL },	{ "SKIP", FG_SKIP },
		{ "NOT RUN", FG_SKIP }, { "NOT_RUN", FG_SKIP }, { NULL, FG_ERROR },
	};

	return fg_status_of(words, word);
}

/* Microseconds since 1970 from "20260621 08:00:00.123", or a negative number. */
static int64_t moment_in(struct robot *robot, const struct fg_xml_element *element,
			 const char *name)
{
	const char *text = fg_xml_get(element, name, &robot->value), *point = strchr(text, '.');
	fg_time time;

	if (fg_parse_time(text, &time))
		return -1;
	return time * 1000000 + (point ? FG_MAX(fg_parse_duration(point), 0) : 0);
}

/* Version 7 gives the time that elapsed, and earlier ones the start and the end. */
static int64_t duration_of(struct robot *robot, const struct fg_xml_element *status)
{
	if (*fg_xml_get(status, "elapsed", &robot->value))
		return fg_parse_duration(robot->value.data);
	int64_t start = moment_in(robot, status, "starttime");
	int64_t end = moment_in(robot, status, "endtime");

	return start >= 0 && end >= start ? end - start : FG_NO_DURATION;
}

static void set_plain_text(struct fg_buf *out, const char *html, const char *end)
{
	static const char *const marks[][2] = {
		{ "<br>", "\n" }, { "&lt;", "<" }, { "&gt;", ">" }, { "&amp;", "&" }
	};

	fg_buf_set(out, "");
	while (html < end) {
		size_t mark = 0;

		while (mark < FG_LENGTH(marks) && !fg_starts_with(html, marks[mark][0]))
			mark++;
		if (mark < FG_LENGTH(marks)) {
			fg_buf_adds(out, marks[mark][1]);
			html += strlen(marks[mark][0]);
		} else if (*html == '<') {
			html += strcspn(html, ">") + 1;
		} else {
			fg_buf_addc(out, *html++);
		}
	}
}

/* Robot gives the status FAIL to the tests that it never started. */
static bool was_never_started(const char *message)
{
	return FG_STARTS_WITH_ANY(message, "Test execution stopped due to a fatal error.",
				  "Failure occurred and exit-on-failure mode",
				  "Critical failure occurred and exit-on-failure mode",
				  "Error occurred and exit-on-error mode");
}

static void add_try(struct robot *robot, enum fg_status status, int64_t microseconds,
		    const char *message)
{
	message += strspn(message, " \n");
	fg_body_add(&robot->builder.message, message, strlen(message));
	fg_result_builder_emit_try(&robot->builder, robot->report,
				   was_never_started(message) ? FG_SKIP : status, microseconds);
}

/* The message in a section such as "Old status: FAIL\nOld message: no", or "". */
static const char *message_in(const char *section)
{
	const char *label = strstr(section, " message:");

	return label ? label + strlen(" message:") : "";
}

/*
 * rebot --merge keeps only the last try, and tells of the others in its message: HTML with a
 * section for each, newest first. This adds those, and leaves the last try's own message as text.
 */
static void add_earlier_tries(struct robot *robot)
{
	static const char rule[] = "<hr>", old[] = "Old status:";
	const char *html = robot->message.data + strlen(HTML_MARK);
	const char *end = robot->message.data + robot->message.length;
	struct fg_buf section = { 0 }, own = { 0 };

	set_plain_text(&own, html, end);
	bool merged = strstr(own.data, "re-executed and results merged") ||
		      strstr(own.data, "Re-executed test has been merged");

	for (const char *at = end; merged && at > html;) {
		if (!fg_starts_with(--at, rule))
			continue;
		set_plain_text(&section, at, end);
		end = at;
		if (fg_starts_with(section.data, "New status:"))
			fg_buf_set(&own, message_in(section.data));
		if (!fg_starts_with(section.data, old))
			continue;
		const char *word = section.data + strlen(old);

		word += strspn(word, " ");
		char *status = fg_strndup(word, strcspn(word, "\n"));

		add_try(robot, status_named(status), FG_NO_DURATION, message_in(section.data));
		free(status);
	}
	fg_buf_set(&robot->message, own.data + strspn(own.data, " "));
	fg_buf_release(&section);
	fg_buf_release(&own);
}

static void close_test(struct robot *robot)
{
	struct fg_result_builder *builder = &robot->builder;

	fg_result_builder_start(builder, robot->status, robot->microseconds);
	/* The id is that of its --xunit report, which names no file. */
	fg_result_builder_set_id(builder, robot->report, fg_buf_text(&robot->suite_name),
				 fg_buf_text(&robot->name));
	builder->result.file =
		fg_results_keep(robot->report, robot->source.data, robot->source.length);
	if (fg_starts_with(fg_buf_text(&robot->message), HTML_MARK))
		add_earlier_tries(robot);
	if (was_never_started(fg_buf_text(&robot->message)))
		fg_warn_did_not_run(robot->report, builder->id.data);
	add_try(robot, robot->status, robot->microseconds, fg_buf_text(&robot->message));
}

/* It fails all the suite's tests. Those were written before it ran, and only rebot corrects them.
 */
static void close_teardown(struct robot *robot)
{
	struct fg_results *report = robot->report;
	struct fg_result_builder *builder = &robot->builder;

	if (robot->status != FG_FAIL || report->is_merged)
		return;
	fg_result_builder_start(builder, FG_FAIL, FG_NO_DURATION);
	fg_buf_addf(&builder->message, "Parent suite teardown failed:\n%s",
		    fg_buf_text(&robot->message));
	fg_result_describe(&builder->result, report, &builder->message, &builder->body);
	for (size_t i = robot->suites[robot->depth].first_result; i < report->results.count; i++) {
		struct fg_reported_result *result = &report->results.items[i];

		if (result->status != FG_PASS)
			continue;
		result->status = FG_FAIL;
		result->message = builder->result.message;
		result->detail = builder->result.detail;
	}
}

static void open_suite(struct robot *robot, const struct fg_xml_element *element)
{
	struct fg_buf *name = &robot->suite_name;

	robot->suites[++robot->depth] =
		(struct suite){ name->length, robot->report->results.count };
	if (name->length < FG_DETAIL_LIMIT)
		fg_buf_addf(name, "%s%s", name->length ? "." : "",
			    fg_xml_get(element, "name", &robot->value));
	fg_xml_get(element, "source", &robot->source);
	fg_tidy_source_path(&robot->source);
}

static void open_in_suite(struct robot *robot, const struct fg_xml_element *element)
{
	robot->status = FG_ERROR;
	robot->microseconds = FG_NO_DURATION;
	fg_buf_cut(&robot->message, 0);
	if (fg_equal(element->name, "suite")) {
		open_suite(robot, element);
	} else if (fg_equal(element->name, "test")) {
		robot->child = IN_TEST;
		fg_xml_get(element, "name", &robot->name);
	} else if (fg_equal(element->name, "status")) {
		robot->run_failed |= fg_equal(fg_xml_get(element, "status", &robot->value), "FAIL");
	} else if (!strcasecmp(fg_xml_get(element, "type", &robot->value), "teardown")) {
		robot->child = IN_TEARDOWN;
	}
}

static void on_open(void *reader, const struct fg_xml_element *element)
{
	struct robot *robot = reader;

	if (!element->depth) {
		robot->report->is_merged =
			fg_starts_with(fg_xml_get(element, "generator", &robot->value), "Rebot");
		fg_results_saw_time(robot->report, fg_xml_get(element, "generated", &robot->value));
	} else if (element->depth == robot->depth + 1) {
		open_in_suite(robot, element);
	} else if (robot->child != IN_OTHER && element->depth == robot->depth + 2 &&
		   fg_equal(element->name, "status")) {
		robot->status = status_named(fg_xml_get(element, "status", &robot->value));
		robot->microseconds = duration_of(robot, element);
		robot->text = &robot->message;
	}
}

static void on_close(void *reader, int depth)
{
	struct robot *robot = reader;

	robot->text = NULL;
	if (depth == robot->depth + 1) {
		if (robot->child == IN_TEST)
			close_test(robot);
		else if (robot->child == IN_TEARDOWN)
			close_teardown(robot);
		robot->child = IN_OTHER;
	} else if (depth && depth == robot->depth) {
		fg_buf_cut(&robot->suite_name, robot->suites[robot->depth--].outer_length);
	}
}

static void read_robot(struct fg_stream *in, struct fg_results *report)
{
	struct robot robot = { .report = report };

	report->is_primary = true;
	fg_xml_read(in, &(struct fg_xml_handler){ on_open, on_close, &robot.text }, &robot, report);
	fg_check_totals(report, 0, 0, robot.run_failed);
	fg_result_builder_release(&robot.builder);
	fg_buf_release(&robot.suite_name);
	fg_buf_release(&robot.source);
	fg_buf_release(&robot.name);
	fg_buf_release(&robot.message);
	fg_buf_release(&robot.value);
}

/* The models of real robots, in URDF, have the same root. */
static bool is_robot(const struct fg_stream *in)
{
	return fg_equal(fg_xml_root(in).text, "robot") &&
	       (strstr(in->next, "<suite") || strstr(in->next, " generator=\"Robot "));
}

const struct fg_report_format fg_robot_format = {
	.name = "robot",
	.recognises = is_robot,
	.read = read_robot,
};
