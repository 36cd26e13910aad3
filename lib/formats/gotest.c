/* The events of `go test -json`; see flakeguard-reports(5). */
#include "base/map.h"
#include "base/text.h"
#include "formats/common/format.h"
#include "formats/common/json_report.h"
#include "formats/common/line_reader.h"
#include "formats/common/result_builder.h"
#include "formats/go_output.h"
#include "reports/fields.h"
#include "reports/test_id.h"

#include <stdlib.h>
#include <string.h>

struct test {
	struct fg_buf output;
	fg_text_offset id;
	uint32_t tries;
	bool running;
};

/* One run of a package. A stream may hold several of them, one after another. */
struct package {
	FG_ARRAY(uint32_t) started, rows;
	bool open, cached, explained;
};

struct go {
	struct fg_results *report;
	struct fg_result_builder builder;
	struct fg_map test_names, package_names;
	FG_ARRAY(struct test) tests;
	FG_ARRAY(struct package) packages;
};

static const struct fg_status_word endings[] = {
	{ "pass", FG_PASS }, { "fail", FG_FAIL }, { "skip", FG_SKIP }, { NULL, FG_ERROR }
};

static void end_test(struct go *go, struct package *package, struct test *test,
		     enum fg_status status, int64_t duration)
{
	struct fg_result_builder *builder = &go->builder;
	const char *output = fg_buf_text(&test->output);
	const char *panic = status == FG_FAIL || status == FG_ERROR ? fg_go_panic_in(output) : NULL;

	fg_result_builder_start(builder, status, duration);
	builder->result.test = test->id;
	builder->result.try = ++test->tries;
	if (panic)
		fg_buf_add(&builder->message, panic, strcspn(panic, "\n"));
	else if (status == FG_ERROR)
		fg_buf_adds(&builder->message, "the test started and never ended");
	else if (status == FG_FAIL)
		fg_buf_adds(&builder->message, "Failed");
	/* A panic ends the process, and the tests that were still to come leave no trace. */
	if (panic || status == FG_ERROR)
		fg_warn_go_abort(go->report, fg_results_text(go->report, test->id),
				 panic ? "panicked" : "never ended");
	fg_body_add(&builder->body, output, test->output.length);
	package->explained |= fg_result_failed(&builder->result);
	FG_PUSH(package->rows, (uint32_t)go->report->results.count);
	fg_result_builder_emit(builder, go->report);
	fg_buf_release(&test->output);
	test->running = false;
}

static void end_package(struct go *go, struct package *package)
{
	for (size_t i = 0; i < package->started.count; i++) {
		struct test *test = &go->tests.items[package->started.items[i]];

		if (test->running)
			end_test(go, package, test, FG_ERROR, FG_NO_DURATION);
	}
	for (size_t i = 0; package->cached && !go->report->problem && i < package->rows.count; i++)
		go->report->results.items[package->rows.items[i]].source = FG_CACHED;
	free(package->started.items);
	free(package->rows.items);
	*package = (struct package){ 0 };
}

static void abandon_package(struct go *go, uint32_t number)
{
	if (go->packages.items[number].open)
		fg_results_warn(go->report, "package %.200s never ended; did its run finish?",
				fg_map_key(&go->package_names, number));
	end_package(go, &go->packages.items[number]);
}

static uint32_t test_of(struct go *go, const cJSON *event)
{
	struct fg_buf *id = &go->builder.id;

	fg_test_id(id, "", fg_json_text(event, "Package"), fg_json_text(event, "Test"));
	uint32_t number = fg_map_adds(&go->test_names, id->data);

	if (number == go->tests.count)
		FG_PUSH(go->tests,
			(struct test){ .id = fg_results_keep(go->report, id->data, id->length) });
	return number;
}

static void on_test_event(struct go *go, struct package *package, const cJSON *event)
{
	const char *action = fg_json_text(event, "Action"), *output = fg_json_text(event, "Output");
	enum fg_status status = fg_status_of(endings, action);
	uint32_t number = test_of(go, event);
	struct test *test = &go->tests.items[number];

	if (fg_equal(action, "run")) {
		if (test->running)
			end_test(go, package, test, FG_ERROR, FG_NO_DURATION);
		/* A benchmark that succeeds has no closing event. */
		test->running = !fg_starts_with(fg_json_text(event, "Test"), "Benchmark");
		fg_buf_cut(&test->output, 0);
		FG_PUSH(package->started, number);
	} else if (status != FG_ERROR) {
		end_test(go, package, test, status, fg_json_duration(event, "Elapsed", 1e6));
	} else {
		fg_body_add(&test->output, output, strlen(output));
	}
}

/* Before Go 1.24, only this line, which is no event, tells of a package that did not build. */
static void check_for_build_failure(struct go *go, const char *line)
{
	if (fg_starts_with(line, "FAIL") &&
	    (strstr(line, "[build failed]") || strstr(line, "[setup failed]")))
		fg_warn_outside_tests(go->report, line + strlen("FAIL"));
}

static void on_package_event(struct go *go, uint32_t number, const cJSON *event)
{
	const char *action = fg_json_text(event, "Action"), *output = fg_json_text(event, "Output");
	struct package *package = &go->packages.items[number];
	enum fg_status status = fg_status_of(endings, action);

	if (fg_equal(action, "start"))
		abandon_package(go, number);
	package->open = true;
	package->cached |= fg_starts_with(output, "ok ") && strstr(output, "\t(cached)");
	check_for_build_failure(go, output);
	if (fg_starts_with(output, "panic: "))
		fg_warn_outside_tests(go->report, output);
	if (status == FG_ERROR)
		return;
	bool unexplained = status == FG_FAIL && !package->explained;

	end_package(go, package);
	if (unexplained)
		fg_warn_outside_tests(go->report, fg_map_key(&go->package_names, number));
}

static void on_event(struct go *go, const cJSON *event)
{
	if (fg_starts_with(fg_json_text(event, "Action"), "build-")) {
		if (fg_json_is(event, "Action", "build-fail"))
			fg_results_warn(go->report,
					"%.200s did not build, so its tests did not run",
					fg_json_text(event, "ImportPath"));
		return;
	}
	uint32_t number = fg_map_adds(&go->package_names, fg_json_text(event, "Package"));

	if (number == go->packages.count)
		FG_PUSH(go->packages, (struct package){ 0 });
	if (!go->packages.items[number].open)
		fg_results_saw_time(go->report, fg_json_text(event, "Time"));
	if (*fg_json_text(event, "Test")) {
		go->packages.items[number].open = true;
		on_test_event(go, &go->packages.items[number], event);
	} else {
		on_package_event(go, number, event);
	}
	fg_results_check_names(go->report, go->tests.count + go->packages.count);
}

/* Other programs log JSON with an "Action" too, and a test may print theirs. */
static bool is_event(const cJSON *value)
{
	return FG_EQUALS_ANY(fg_json_text(value, "Action"), "output", "run", "pass", "fail", "skip",
			     "start", "pause", "cont", "bench", "attr", "build-output",
			     "build-fail");
}

static void on_line(struct go *go, struct fg_line_reader *lines)
{
	const char *line = lines->line.data + strspn(lines->line.data, " \t");
	cJSON *event = *line == '{' ? fg_json_parse_valid(&lines->line) : NULL;

	if (is_event(event))
		on_event(go, event);
	else if (!event && *line == '{' && lines->unended)
		fg_results_refuse_cut_off(go->report, lines->number);
	else if (!event && strstr(line, "\"Action\":"))
		fg_results_warn(go->report, "line %ld is a damaged event; a result may be missing",
				lines->number);
	else
		check_for_build_failure(go, line);
	cJSON_Delete(event);
}

static void read_go(struct fg_stream *in, struct fg_results *report)
{
	struct go go = { .report = report };
	struct fg_line_reader lines = { .in = in };

	while (!report->problem && fg_line_reader_next(&lines))
		on_line(&go, &lines);
	fg_line_reader_release(&lines);
	for (uint32_t i = 0; i < go.packages.count; i++)
		abandon_package(&go, i);
	for (size_t i = 0; i < go.tests.count; i++)
		fg_buf_release(&go.tests.items[i].output);
	free(go.tests.items);
	free(go.packages.items);
	fg_map_release(&go.test_names);
	fg_map_release(&go.package_names);
	fg_result_builder_release(&go.builder);
}

/* Any amount of what go prints on standard error may come first. */
static bool is_go(const struct fg_stream *in)
{
	struct fg_stream view = fg_stream_view(in);
	struct fg_line_reader head = { .in = &view };
	bool found = false;

	/* The search stops at a NUL, so it does not see into a tar file. */
	bool may = strstr(in->next, "\"Action\"");

	while (may && !found && fg_line_reader_next(&head)) {
		cJSON *event = *head.line.data == '{' ? fg_json_parse_valid(&head.line) : NULL;

		found = is_event(event) &&
			(fg_json_get(event, "Package") || fg_json_get(event, "Test") ||
			 fg_json_get(event, "ImportPath"));
		cJSON_Delete(event);
	}
	fg_line_reader_release(&head);
	return found;
}

const struct fg_report_format fg_gotest_format = {
	.name = "go",
	.recognises = is_go,
	.read = read_go,
};
