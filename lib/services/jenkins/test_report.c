#include "services/jenkins/test_report.h"

#include "base/map.h"

#include <stdlib.h>
#include <string.h>

/* pytest puts all its tests in one suite, and Surefire has one for each class, so both are paged.
 */
enum { SUITES_A_PAGE = 500, CASES_A_PAGE = 5000, MOST_PAGES = 2000 };

/* The tests' output is left out: it is most of a report, and may hold secrets. */
#define CASE_FIELDS                                                                                \
	"className,name,status,duration,skippedMessage,errorDetails,errorStackTrace,"              \
	"flakyFailures[message,stackTrace],rerunFailures[message,stackTrace]"

struct walk {
	struct fg_jenkins_project *project;
	const char *build_url;
	const char *case_fields; /* NULL for no cases */

	/* It is called once for each page of a suite's cases, and returns whether to go on. */
	bool (*found)(struct walk *walk, long place, const char *cell, const cJSON *suite);
	void *context;

	bool gone, stopped;
	long pages;
};

/* The block of a declarative matrix is named "Matrix - OS = 'linux', JDK = '17'". */
static void add_axis_values(struct fg_buf *name, const char *block)
{
	for (const char *value = block; (value = strstr(value, " = '"));) {
		value += strlen(" = '");
		fg_buf_addf(name, "%s%.*s", name->length ? " " : "", (int)strcspn(value, "'"),
			    value);
	}
}

/* The names of the blocks around the junit step, innermost first. The caller frees it. */
static char *cell_of(const cJSON *suite)
{
	struct fg_buf name = { 0 };
	const cJSON *item;

	cJSON_ArrayForEach (item, fg_json_get(suite, "enclosingBlockNames")) {
		const char *block = fg_json_string(item);

		if (fg_starts_with(block, "Matrix - ") && strstr(block, " = '")) {
			add_axis_values(&name, block);
			break;
		}
		fg_buf_addf(&name, "%s%s", name.length ? " " : "", block);
	}
	return fg_buf_take(&name);
}

static bool get(struct walk *walk, char *tree, struct fg_rest_reply *reply,
		struct fg_remote_error *error)
{
	char *url = fg_format("%stestReport/", walk->build_url);
	bool read = fg_jenkins_get(&walk->project->client, url, tree, reply, error);

	free(url);
	walk->gone |= read && !reply->json;
	return read && (++walk->pages <= MOST_PAGES ||
			fg_remote_fail(error, FG_REMOTE_TRANSIENT,
				       "the test report has over %d pages", MOST_PAGES));
}

static char *suites_tree(const struct walk *walk, long start, long end, long first_case)
{
	if (!walk->case_fields)
		return fg_format("suites[enclosingBlockNames]{%ld,%ld}", start, end);
	return fg_format("suites[name,timestamp,enclosingBlockNames,cases[%s]{%ld,%ld}]{%ld,%ld}",
			 walk->case_fields, first_case, first_case + CASES_A_PAGE, start, end);
}

static bool walk_suite(struct walk *walk, long place, const cJSON *suite,
		       struct fg_remote_error *error)
{
	struct fg_rest_reply reply = { 0 };
	char *cell = cell_of(suite);
	bool read = true;

	for (long next = CASES_A_PAGE; read && suite; next += CASES_A_PAGE) {
		walk->stopped = !walk->found(walk, place, cell, suite);
		if (walk->stopped ||
		    cJSON_GetArraySize(fg_json_get(suite, "cases")) != CASES_A_PAGE)
			break;
		read = get(walk, suites_tree(walk, place, place + 1, next), &reply, error);
		suite = cJSON_GetArrayItem(fg_json_get(reply.json, "suites"), 0);
	}
	fg_rest_reply_release(&reply);
	free(cell);
	return read;
}

/* A Maven project has a report for each module in place of suites. */
static bool walk_modules(struct walk *walk, struct fg_remote_error *error)
{
	struct fg_rest_reply reply = { 0 };
	const cJSON *module, *suite;
	bool read = true;

	for (long place = 0; read && !walk->stopped; place++) {
		read = get(
			walk,
			fg_format("childReports[result[suites[name,timestamp,cases[%s]]]]{%ld,%ld}",
				  CASE_FIELDS, place, place + 1),
			&reply, error);
		module = cJSON_GetArrayItem(fg_json_get(reply.json, "childReports"), 0);
		if (!read || !module)
			break;
		cJSON_ArrayForEach (suite, fg_json_get(module, "result.suites"))
			walk->stopped |= !walk->found(walk, place, "", suite);
	}
	fg_rest_reply_release(&reply);
	return read;
}

static bool walk_suites(struct walk *walk, long start, long end, struct fg_remote_error *error)
{
	struct fg_rest_reply reply = { 0 };
	bool read = true;

	for (long place = start; read && place == start && start < end && !walk->stopped;) {
		long page_end = FG_MIN(start + SUITES_A_PAGE, end);
		const cJSON *suite;

		read = get(walk, suites_tree(walk, start, page_end, 0), &reply, error);
		if (read && reply.json && !fg_json_get(reply.json, "suites")) {
			read = walk_modules(walk, error);
			break;
		}
		cJSON_ArrayForEach (suite, fg_json_get(reply.json, "suites"))
			read = read && (walk->stopped || walk_suite(walk, place++, suite, error));
		start = page_end;
	}
	fg_rest_reply_release(&reply);
	return read;
}

struct outline {
	struct fg_map names;
	fg_jenkins_cells *cells;
};

static bool note_suite(struct walk *walk, long place, const char *name, const cJSON *suite)
{
	struct outline *outline = walk->context;
	struct fg_arena *arena = &walk->project->arena;
	uint32_t number = fg_map_adds(&outline->names, name);
	const cJSON *test, *block;

	if (number == outline->cells->count)
		FG_LIST_ADD(
			arena, *outline->cells,
			(struct fg_jenkins_cell){ fg_arena_strdup(arena, name), .start = place });
	struct fg_jenkins_cell *cell = &outline->cells->items[number];

	cell->end = place + 1;
	cJSON_ArrayForEach (block, fg_json_get(suite, "enclosingBlockNames"))
		if (!fg_text_list_has(cell->blocks, fg_json_string(block)))
			FG_LIST_ADD(arena, cell->blocks,
				    fg_arena_strdup(arena, fg_json_string(block)));
	cJSON_ArrayForEach (test, fg_json_get(suite, "cases"))
		cell->failed |=
			!FG_EQUALS_ANY(fg_json_text(test, "status"), "PASSED", "FIXED", "SKIPPED");
	return true;
}

bool fg_jenkins_list_cells(struct fg_jenkins_project *project, const char *url,
			   bool has_failed_tests, fg_jenkins_cells *cells,
			   struct fg_remote_error *error)
{
	struct outline outline = { .cells = cells };
	struct walk walk = { project, url, has_failed_tests ? "status" : NULL, note_suite,
			     .context = &outline };
	bool read = walk_suites(&walk, 0, INT_MAX, error);

	fg_map_release(&outline.names);
	return read;
}

struct copy {
	const char *cell;
	struct fg_buf *bytes;
	size_t limit;
	long suites;
};

static bool copy_suite(struct walk *walk, long place, const char *cell, const cJSON *suite)
{
	struct copy *copy = walk->context;

	(void)place;
	if (fg_equal(cell, copy->cell)) {
		fg_buf_adds(copy->bytes, copy->suites++ ? "," : "");
		fg_buf_add_json(copy->bytes, suite);
	}
	return copy->bytes->length <= copy->limit;
}

enum fg_ci_file_status fg_jenkins_download_report(struct fg_jenkins_project *project,
						  const char *url, struct fg_jenkins_cell cell,
						  size_t limit, struct fg_buf *bytes,
						  struct fg_remote_error *error)
{
	struct copy copy = { cell.name, bytes, limit, 0 };
	struct walk walk = { project, url, CASE_FIELDS, copy_suite, .context = &copy };

	fg_buf_set(bytes, "{\"_class\":\"hudson.tasks.junit.TestResult\",\"suites\":[");
	if (!walk_suites(&walk, cell.start, cell.end, error))
		return FG_CI_FILE_FAILED;
	fg_buf_adds(bytes, "]}\n");
	/* Half a report is worse than none: the failures may be in the other half. */
	return walk.gone ? FG_CI_FILE_GONE : walk.stopped ? FG_CI_FILE_TOO_LARGE : FG_CI_FILE_READ;
}
