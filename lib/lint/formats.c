#include "lint/formats.h"

#include "render/text/workflow.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SARIF_SCHEMA "https://json.schemastore.org/sarif-2.1.0.json"

int fg_severity_of_finding(const cJSON *finding)
{
	return fg_severity_named(fg_json_text(finding, "severity"));
}

/* SARIF and GitHub have three levels, and differ in the name of the lowest. */
static const char *level_name(int severity, const char *lowest)
{
	return severity >= FG_SEVERITY_HIGH  ? "error"
	       : severity > FG_SEVERITY_INFO ? "warning"
					     : lowest;
}

static void add_detail(struct fg_buf *out, const char *label, const char *text)
{
	if (!*text)
		return;
	fg_buf_addf(out, "    %s: ", label);
	fg_buf_add_printable(out, text);
	fg_buf_addc(out, '\n');
}

static void print_text(const struct fg_lint_session *session)
{
	for (size_t i = 0; i < session->records.count; i++) {
		const cJSON *finding = session->records.items[i];
		char *file = fg_project_from_here(&session->project, fg_json_text(finding, "file"));
		char *line =
			fg_format("%s:%ld: %s: %s [%s]", file, fg_json_count(finding, "line"),
				  fg_json_text(finding, "severity"),
				  fg_json_text(finding, "message"), fg_json_text(finding, "rule"));
		struct fg_buf out = { 0 };

		fg_buf_add_printable(&out, line);
		fg_buf_addc(&out, '\n');
		add_detail(&out, "test", fg_json_text(finding, "test"));
		add_detail(&out, "fix", fg_json_text(finding, "suggestion"));
		printf("%s%s", fg_workflow_is_command(out.data) ? "./" : "", out.data);
		fg_buf_release(&out);
		free(line);
		free(file);
	}
}

static void print_json(const struct fg_lint_session *session)
{
	for (size_t i = 0; i < session->records.count; i++)
		fg_jsonl_print(session->records.items[i]);
}

static void put_annotation_line(const char *label, const char *text)
{
	if (!*text)
		return;
	printf("%%0A%s: ", label);
	fg_workflow_put_escaped(stdout, text, "%");
}

static void print_github(const struct fg_lint_session *session)
{
	for (size_t i = 0; i < session->records.count; i++) {
		const cJSON *finding = session->records.items[i];

		printf("::%s file=", level_name(fg_severity_of_finding(finding), "notice"));
		fg_workflow_put_escaped(stdout, fg_json_text(finding, "file"), "%:,");
		printf(",line=%ld,title=FlakeGuard ", fg_json_count(finding, "line"));
		fg_workflow_put_escaped(stdout, fg_json_text(finding, "rule"), "%:,");
		printf(" (%s)::", fg_json_text(finding, "severity"));
		fg_workflow_put_escaped(stdout, fg_json_text(finding, "message"), "%");
		put_annotation_line("Test", fg_json_text(finding, "test"));
		put_annotation_line("Fix", fg_json_text(finding, "suggestion"));
		putchar('\n');
	}
}

/* In a SARIF message, brackets make links and braces make placeholders. */
static void add_sarif_text(struct fg_buf *out, const char *lead, const char *text)
{
	struct fg_buf plain = { 0 };

	fg_buf_add_printable(&plain, text);
	fg_buf_adds(out, *text ? lead : "");
	for (const char *at = fg_buf_text(&plain); *at; at++) {
		if (strchr("\\[]{}", *at))
			fg_buf_addc(out, strchr("{}", *at) ? *at : '\\');
		fg_buf_addc(out, *at);
	}
	fg_buf_release(&plain);
}

static void set_sarif_location(cJSON *result, const cJSON *finding)
{
	cJSON *location = fg_json_set_object(fg_json_set_array(result, "locations"), NULL);
	cJSON *physical = fg_json_set_object(location, "physicalLocation");
	const char *file = fg_json_text(finding, "file");
	struct fg_buf uri = { 0 };

	fg_buf_adds(&uri, *file == '/' ? "file://" : "");
	for (const unsigned char *at = (const unsigned char *)file; *at; at++)
		fg_buf_addf(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
	fg_json_set_text(fg_json_set_object(physical, "artifactLocation"), "uri",
			 fg_buf_text(&uri));
	fg_json_set_count(fg_json_set_object(physical, "region"), "startLine",
			  fg_json_count(finding, "line"));
	fg_buf_release(&uri);
}

static void add_sarif_result(cJSON *results, const cJSON *finding)
{
	cJSON *result = fg_json_set_object(results, NULL);
	struct fg_buf text = { 0 };

	add_sarif_text(&text, "", fg_json_text(finding, "message"));
	add_sarif_text(&text, "\nTest: ", fg_json_text(finding, "test"));
	add_sarif_text(&text, "\nFix: ", fg_json_text(finding, "suggestion"));
	fg_json_set_text(result, "ruleId", fg_json_text(finding, "rule"));
	fg_json_set_text(result, "level", level_name(fg_severity_of_finding(finding), "note"));
	fg_json_set_text(fg_json_set_object(result, "message"), "text", fg_buf_text(&text));
	set_sarif_location(result, finding);
	cJSON *properties = fg_json_set_object(result, "properties");

	fg_json_copy(properties, "severity", finding, "severity");
	fg_json_copy(properties, "test", finding, "test");
	fg_json_copy(properties, "source", finding, "source");
	fg_buf_release(&text);
}

static void set_sarif_tool(cJSON *run, const struct fg_linter *linter)
{
	cJSON *driver = fg_json_set_object(fg_json_set_object(run, "tool"), "driver");
	const struct fg_lint_rule *rule;

	fg_json_set_text(driver, "name", "FlakeGuard");
	fg_json_set_text(driver, "version", FG_VERSION);
	cJSON *rules = fg_json_set_array(driver, "rules");

	for (size_t i = 0; (rule = fg_linter_rule(linter, i)); i++) {
		cJSON *entry = fg_json_set_object(rules, NULL);

		fg_json_set_text(entry, "id", rule->name);
		fg_json_set_text(fg_json_set_object(entry, "shortDescription"), "text",
				 rule->summary);
		fg_json_set_text(fg_json_set_object(entry, "defaultConfiguration"), "level",
				 level_name((int)rule->severity, "note"));
	}
}

static void print_sarif(const struct fg_lint_session *session)
{
	cJSON *log = fg_json_object();

	fg_json_set_text(log, "$schema", SARIF_SCHEMA);
	fg_json_set_text(log, "version", "2.1.0");
	cJSON *run = fg_json_set_object(fg_json_set_array(log, "runs"), NULL);

	set_sarif_tool(run, session->linter);
	cJSON *results = fg_json_set_array(run, "results");

	for (size_t i = 0; i < session->records.count; i++)
		add_sarif_result(results, session->records.items[i]);
	fg_jsonl_print(log);
	cJSON_Delete(log);
}

const struct fg_lint_format *fg_lint_format(const char *name)
{
	static const struct fg_lint_format formats[] = {
		{ "text", print_text },
		{ "json", print_json },
		{ "sarif", print_sarif },
		{ "github", print_github },
	};

	for (size_t i = 0; i < FG_LENGTH(formats); i++)
		if (!strcasecmp(name, formats[i].name))
			return &formats[i];
	return NULL;
}
