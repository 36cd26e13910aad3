#include "reports/convert/bazel_logs.h"

#include "formats/registry.h"

#include <stdlib.h>
#include <string.h>

/* What the build events say of a target, and what its XML does. */
struct target {
	fg_time time;
	bool ran, failed;
	const char *folder; /* the path of its first XML file, or NULL */
	bool xml_failed;
};

struct targets {
	struct fg_map keys; /* the job, the scope and the label as a path */
	FG_ARRAY(struct target) items;
	struct fg_map scopes; /* the job and the scope */
	size_t streams;
	struct fg_buf key;
};

/* Where the last name among the first `length` bytes starts. */
static size_t name_start(const char *path, size_t length)
{
	while (length && path[length - 1] != '/')
		length--;
	return length;
}

size_t fg_bazel_target_length(const char *path)
{
	const char *attempt = strstr(path, "/test_attempts/attempt_");

	if (!attempt && !fg_ends_with(path, "/test.xml"))
		return 0;
	size_t length = (size_t)((attempt ? attempt : strrchr(path, '/')) - path);
	size_t start = name_start(path, length);
	const char *count = strstr(path + start, "_of_");

	if (start && count && count < path + length &&
	    FG_STARTS_WITH_ANY(path + start, "shard_", "run_"))
		return start - 1;
	return length;
}

static bool is_events(const struct fg_overlap_report *report)
{
	return fg_equal(fg_formats_name(report->outcomes.format), "bazel");
}

static void start_key(struct targets *targets, const struct fg_overlap_report *report, size_t scope)
{
	fg_buf_cut(&targets->key, 0);
	fg_buf_add(&targets->key, &report->outcomes.job, sizeof(report->outcomes.job));
	fg_buf_addf(&targets->key, "%.*s\n", (int)scope, report->item.path);
}

/*
 * The logs of //pkg:name are in pkg/name. Where no run is named, several streams may be of several
 * runs, so each has a scope: it speaks only for the logs below its own folder.
 */
static struct target *target_of(struct targets *targets, const struct fg_overlap_report *events,
				const struct fg_reported_result *result)
{
	const struct fg_job_report *item = &events->item;
	const char *label = fg_results_text(&item->report, result->test);
	const char *package = strstr(label, "//");
	bool scoped = !item->job.values[FG_COL_RUN] && targets->streams > 1;
	struct fg_buf *key = &targets->key;

	start_key(targets, events, scoped ? name_start(item->path, strlen(item->path)) : 0);
	fg_map_add(&targets->scopes, key->data, key->length);
	label = package ? package + 2 : label;
	for (label += *label == ':'; *label; label++)
		fg_buf_addc(key, (char)(*label == ':' ? '/' : *label));
	uint32_t number = fg_map_add(&targets->keys, key->data, key->length);

	if (number == targets->items.count)
		FG_PUSH(targets->items, (struct target){ .time = item->report.time });
	return &targets->items.items[number];
}

/* The nearest scope wins, and within it the longest label. */
static struct target *find_target(struct targets *targets, const struct fg_overlap_report *xml,
				  size_t length)
{
	const char *path = xml->item.path;
	struct fg_buf *key = &targets->key;

	for (size_t scope = length + 1; scope;) {
		scope = name_start(path, scope - 1);
		start_key(targets, xml, scope);
		size_t prefix = key->length;

		if (fg_map_find(&targets->scopes, key->data, prefix) == FG_NONE)
			continue;
		for (size_t at = scope; at < length; at += strcspn(path + at, "/") + 1) {
			fg_buf_cut(key, prefix);
			fg_buf_add(key, path + at, length - at);
			uint32_t number = fg_map_find(&targets->keys, key->data, key->length);

			if (number != FG_NONE)
				return &targets->items.items[number];
		}
	}
	return NULL;
}

static void note_events(struct targets *targets, const struct fg_overlap_report *events)
{
	for (size_t i = 0; i < events->item.report.results.count; i++) {
		const struct fg_reported_result *result = &events->item.report.results.items[i];
		struct target *target = target_of(targets, events, result);

		target->ran |= result->source != FG_CACHED;
		target->failed |= fg_result_failed(result);
	}
}

static void update_xml(struct targets *targets, struct fg_overlap_report *xml)
{
	struct fg_results *report = &xml->item.report;
	size_t length = fg_bazel_target_length(xml->item.path);
	struct target *target = length ? find_target(targets, xml, length) : NULL;

	if (!target || !report->results.count)
		return;
	if (!target->folder)
		target->folder = xml->item.path;
	if (!xml->item.job.values[FG_COL_RUN] &&
	    strncmp(target->folder, xml->item.path, length) != 0)
		return;
	if (!target->ran || report->time == FG_NO_TIME)
		report->time = target->time;
	for (size_t i = 0; i < report->results.count; i++) {
		target->xml_failed |= fg_result_failed(&report->results.items[i]);
		if (!target->ran)
			report->results.items[i].source = FG_CACHED;
	}
}

/* A failure that no XML shows stays: a crash, or an attempt whose file was not collected. */
static void update_events(struct targets *targets, struct fg_overlap_report *events)
{
	struct fg_results *report = &events->item.report;
	size_t kept = 0;
	bool has_xml = false, marked = false;

	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported_result result = report->results.items[i];
		const struct target *target = target_of(targets, events, &result);

		has_xml |= target->folder != NULL;
		if (target->folder && (!target->failed || target->xml_failed))
			continue;
		report->results.items[kept++] = result;
		marked |=
			fg_starts_with(fg_results_text(report, result.detail), FG_INCOMPLETE_MARK);
	}
	report->results.count = kept;
	if (report->incomplete && kept && !marked)
		fg_results_mark_incomplete(report, report->warning);
	/* What is left is known to be its own, and must not be matched by name as well. */
	if (has_xml)
		fg_buf_cut(&events->outcomes.rows, 0);
}

void fg_bazel_reconcile(struct fg_overlap_report *reports, size_t count)
{
	struct targets targets = { 0 };

	for (size_t i = 0; i < count; i++)
		targets.streams += is_events(&reports[i]);
	for (size_t i = 0; i < count; i++)
		if (is_events(&reports[i]))
			note_events(&targets, &reports[i]);
	for (size_t i = 0; targets.items.count && i < count; i++)
		if (reports[i].outcomes.format == FG_JUNIT)
			update_xml(&targets, &reports[i]);
	for (size_t i = 0; i < count; i++)
		if (is_events(&reports[i]))
			update_events(&targets, &reports[i]);
	fg_map_release(&targets.keys);
	fg_map_release(&targets.scopes);
	free(targets.items.items);
	fg_buf_release(&targets.key);
}
