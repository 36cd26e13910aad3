/*
 * The output of `xcresulttool get test-results tests`. It is a tree: plan, bundle, suites, test
 * case, and below that any of devices, configurations, arguments and repetitions.
 */
#include "formats/common/format.h"
#include "formats/common/json_report.h"
#include "formats/common/result_builder.h"
#include "reports/fields.h"
#include "reports/retries.h"

#include <stdlib.h>
#include <string.h>

enum { DEVICE_LIMIT = 100 };

struct xcresult {
	struct fg_results *report;
	struct fg_result_builder builder;
	struct fg_buf group, name, text;
	size_t devices;
	bool failed;
};

static bool is(const cJSON *node, const char *type)
{
	return fg_json_is(node, "nodeType", type);
}

static bool is_try(const cJSON *node)
{
	return is(node, "Repetition") || is(node, "Test Case Run");
}

/* Whether its results are those of a test of its own, and so no retry of its siblings. */
static bool is_variant(const cJSON *node)
{
	return is(node, "Device") || is(node, "Test Plan Configuration") || is(node, "Arguments");
}

static enum fg_status status_of(const cJSON *node)
{
	static const struct fg_status_word statuses[] = {
		{ "Passed", FG_PASS }, { "Expected Failure", FG_PASS },
		{ "Failed", FG_FAIL }, { "Skipped", FG_SKIP },
		{ NULL, FG_ERROR },
	};

	return fg_status_of(statuses, fg_json_text(node, "result"));
}

/* Before Xcode 16.3 there is only text in the user's locale, such as "1m 3s" or "0,11s". */
static int64_t duration_of(struct xcresult *xcresult, const cJSON *node)
{
	int64_t total = fg_json_duration(node, "durationInSeconds", 1e6);

	if (total != FG_NO_DURATION)
		return total;
	for (const char *at = fg_json_text(node, "duration"); *at; at += strspn(at, " ")) {
		size_t digits = strspn(at, "0123456789.,");

		fg_buf_cut(&xcresult->text, 0);
		fg_buf_add(&xcresult->text, at, digits);
		int64_t part = fg_parse_duration(xcresult->text.data);

		at += digits + strspn(at + digits, " ");
		if (part < 0 || part > (int64_t)1e12 || total > (int64_t)1e15 || !*at)
			return FG_NO_DURATION;
		if (fg_starts_with(at, "ms"))
			part /= 1000;
		else if (*at != 's')
			part *= *at == 'h' ? 3600 : 60;
		total = FG_MAX(total, 0) + part;
		at += strcspn(at, " ");
	}
	return total;
}

static void add_messages(struct xcresult *xcresult, const cJSON *node)
{
	struct fg_result_builder *builder = &xcresult->builder;
	const cJSON *children = fg_json_get(node, "children"), *child;

	cJSON_ArrayForEach (child, children) {
		const char *text = fg_json_text(child, "name");
		struct fg_buf body = { 0 };

		if (!is(child, "Failure Message") && !is(child, "Skip Message"))
			continue;
		if (!builder->message.length) {
			fg_body_add(&builder->message, text, strlen(text));
		} else if (status_of(node) == FG_FAIL) {
			fg_buf_set(&xcresult->text, text);
			fg_add_another_failure(&builder->more_failures, &xcresult->text, &body);
			fg_buf_release(&body);
		}
	}
}

static bool has_child(const cJSON *node, bool (*wanted)(const cJSON *))
{
	const cJSON *children = fg_json_get(node, "children"), *child;

	cJSON_ArrayForEach (child, children)
		if (wanted(child))
			return true;
	return false;
}

static void add_try(struct xcresult *xcresult, const cJSON *node)
{
	add_messages(xcresult, node);
	fg_result_builder_emit_try(&xcresult->builder, xcresult->report, status_of(node),
				   duration_of(xcresult, node));
}

static void add_tries(struct xcresult *xcresult, const cJSON *node)
{
	const cJSON *children = fg_json_get(node, "children"), *child;

	if (!has_child(node, is_try))
		add_try(xcresult, node);
	cJSON_ArrayForEach (child, children)
		if (is_try(child))
			add_tries(xcresult, child);
}

/* A lone device or configuration is not named, so that a new simulator keeps the history. */
static void name_variant(struct xcresult *xcresult, const cJSON *node, const cJSON *siblings)
{
	const char *name = fg_json_text(node, "name");
	const cJSON *other = siblings->child;
	bool named = is(node, "Arguments") || (is(node, "Device") && xcresult->devices > 1);
	bool has_namesake = false;

	for (int i = 0; other && i < DEVICE_LIMIT; other = other->next, i++)
		if (other != node && is(other, fg_json_text(node, "nodeType"))) {
			named = true;
			has_namesake |= is(node, "Device") && fg_json_is(other, "name", name);
		}
	const char *details = has_namesake ? fg_json_text(node, "details") : "";

	if (named && xcresult->name.length < FG_DETAIL_LIMIT)
		fg_buf_addf(&xcresult->name, " [%s%s%s]", name, *details ? ", " : "", details);
}

static void add_variants(struct xcresult *xcresult, const cJSON *node)
{
	const cJSON *children = fg_json_get(node, "children"), *child;
	size_t length = xcresult->name.length, first = xcresult->report->results.count;
	bool has_variants = false, explained = false;

	cJSON_ArrayForEach (child, children) {
		if (!is_variant(child) && !(is_try(child) && has_child(child, is_variant)))
			continue;
		if (is_variant(child))
			name_variant(xcresult, child, children);
		add_variants(xcresult, child);
		fg_buf_cut(&xcresult->name, length);
		has_variants = true;
	}
	for (size_t i = first; i < xcresult->report->results.count; i++)
		explained |= fg_result_failed(&xcresult->report->results.items[i]);
	if (has_variants && (explained || status_of(node) != FG_FAIL))
		return;
	fg_result_builder_start(&xcresult->builder, FG_PASS, FG_NO_DURATION);
	fg_result_builder_set_id(&xcresult->builder, xcresult->report,
				 fg_buf_text(&xcresult->group), xcresult->name.data);
	first = xcresult->report->results.count;
	add_tries(xcresult, node);
	/* With -test-iterations a test fails if any repetition did, which need not be the last. */
	if (status_of(node) == FG_FAIL && !fg_retries_end_in_failure(xcresult->report, first))
		add_try(xcresult, node);
}

static void add_node(struct xcresult *xcresult, const cJSON *node)
{
	const cJSON *children = fg_json_get(node, "children"), *child;
	const char *name = fg_json_text(node, "name");
	size_t length = xcresult->group.length;

	if (is(node, "Test Case")) {
		/* Xcode reports a runner that crashed or did not start as a test of this suite. */
		if (fg_ends_with(fg_buf_text(&xcresult->group), "System Failures"))
			fg_warn_outside_tests(xcresult->report, name);
		fg_buf_set(&xcresult->name, name);
		add_variants(xcresult, node);
		return;
	}
	if (!is(node, "Test Plan") && length < FG_DETAIL_LIMIT)
		fg_buf_addf(&xcresult->group, "%s%s", length ? "." : "", name);
	cJSON_ArrayForEach (child, children)
		add_node(xcresult, child);
	fg_buf_cut(&xcresult->group, length);
}

static void on_item(void *reader, const char *list, const cJSON *item)
{
	struct xcresult *xcresult = reader;

	if (fg_equal(list, "devices")) {
		xcresult->devices++;
		return;
	}
	xcresult->failed |= status_of(item) == FG_FAIL;
	add_node(xcresult, item);
}

static void on_end(void *reader, const cJSON *summary)
{
	struct xcresult *xcresult = reader;

	(void)summary;
	fg_check_totals(xcresult->report, 0, 0, xcresult->failed);
	xcresult->devices = 0;
}

static bool has_keys(const fg_strings *keys)
{
	return fg_strings_have(keys, "testNodes") &&
	       (fg_strings_have(keys, "devices") || fg_strings_have(keys, "testNodes.nodeType") ||
		fg_strings_have(keys, "testNodes.children"));
}

static const struct fg_json_report_format format = {
	.has_keys = has_keys,
	.lists = { "devices", "testNodes" },
	.item = on_item,
	.end = on_end,
};

static void read_xcresult(struct fg_stream *in, struct fg_results *report)
{
	struct xcresult xcresult = { .report = report };

	fg_json_report_read(in, &format, &xcresult, report);
	fg_result_builder_release(&xcresult.builder);
	fg_buf_release(&xcresult.group);
	fg_buf_release(&xcresult.name);
	fg_buf_release(&xcresult.text);
}

static bool is_xcresult(const struct fg_stream *in)
{
	return fg_json_report_in_view(in, &format);
}

const struct fg_report_format fg_xcresult_format = {
	.name = "xcresult",
	.recognises = is_xcresult,
	.read = read_xcresult,
	.own_parameters = true,
};
