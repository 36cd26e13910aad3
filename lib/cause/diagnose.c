#include "cause/diagnose.h"

#include "base/regex.h"
#include "cause/input.h"
#include "cause/log_record.h"
#include "io/files.h"
#include "io/jsonl.h"

#include <stdlib.h>
#include <unistd.h>

/* How to read the logs of one input. */
struct context {
	const struct fg_listed_job *job; /* or NULL */
	const struct fg_passing_log *passing;
	fg_time as_of;
};

/* GitHub's archive of a run has each job's log, "1_build.txt", and its steps again in a folder. */
enum member { OTHER_FILE, JOB_LOG, STEP_LOG };

struct read_log {
	struct fg_log log;
	char *path;
	enum member member;
};

static enum member member_named(const char *name)
{
	static struct fg_regex job = { .source = "^-?\\d+_[^/]*\\.txt$" };
	static struct fg_regex step = { .source = "^[^/]+/(?:\\d+_[^/]*|system)\\.txt$" };

	if (!name)
		return OTHER_FILE;
	return fg_regex_matches(&job, name)    ? JOB_LOG
	       : fg_regex_matches(&step, name) ? STEP_LOG
					       : OTHER_FILE;
}

static void close_input(struct fg_diagnosis *diagnosis, struct fg_cause_input *input)
{
	if (fg_cause_input_problem(input)) {
		fg_warn("%s: %s", input->name, fg_cause_input_problem(input));
		diagnosis->status = FG_EXIT_TROUBLE;
	}
	fg_cause_input_close(input);
}

static void print_log(struct fg_diagnosis *diagnosis, const struct read_log *read,
		      const struct context *context)
{
	struct fg_job_values own = { .values[FG_COL_RUN] = read->path };

	diagnosis->logs++;
	diagnosis->logs_naming_tests += read->log.tests.count > 0;
	if (diagnosis->observations) {
		fg_print_failed_tests(&read->log, context->job ? &context->job->job : &own);
		return;
	}
	cJSON *record = fg_log_record(diagnosis->rules, &read->log, read->path, context->job,
				      context->as_of);

	if (diagnosis->similar)
		fg_similar_add(diagnosis->similar, record);
	fg_jsonl_print(record);
	cJSON_Delete(record);
}

static void release_log(struct read_log *read)
{
	fg_log_release(&read->log);
	free(read->path);
}

/* From the input's current file on. A run's failed logs wait until we know which are repeats. */
static void read_logs(struct fg_diagnosis *diagnosis, struct fg_cause_input *input,
		      const struct context *context)
{
	FG_ARRAY(struct read_log) held = { 0 };
	enum member wanted = STEP_LOG;
	long before = diagnosis->logs;

	do {
		const char *member = input->member;
		struct read_log read = { .member = member_named(member) };

		if (read.member == JOB_LOG)
			wanted = JOB_LOG;
		if (read.member == STEP_LOG && wanted == JOB_LOG)
			continue;
		read.path =
			fg_format("%s%s%s", input->name, member ? "/" : "", member ? member : "");
		fg_log_read(&read.log, input->stream, context->passing);
		if (!fg_cause_input_problem(input) && !read.member)
			print_log(diagnosis, &read, context);
		if (!fg_cause_input_problem(input) && read.member && read.log.step_failed)
			FG_PUSH(held, read);
		else
			release_log(&read);
	} while (fg_cause_input_next(input));
	for (size_t i = 0; i < held.count; i++) {
		if (held.items[i].member == wanted)
			print_log(diagnosis, &held.items[i], context);
		release_log(&held.items[i]);
	}
	free(held.items);
	if (diagnosis->logs == before && !fg_cause_input_problem(input))
		fg_warn("warning: %s: no job in it failed", input->name);
}

/* Returns what went wrong, which the caller frees, or NULL. */
static char *read_passing(struct fg_passing_log *passing, const char *path)
{
	struct fg_cause_input input;

	fg_cause_input_open(&input, path);
	while (fg_cause_input_next(&input))
		fg_log_read_passing(passing, input.stream);
	char *problem = fg_cause_input_problem(&input)
				? fg_format("%s: %s", input.name, fg_cause_input_problem(&input))
				: NULL;

	fg_cause_input_close(&input);
	return problem;
}

void fg_diagnose_passing(struct fg_diagnosis *diagnosis, const char *path)
{
	char *problem = read_passing(&diagnosis->passing, path);

	if (problem)
		fg_die("%s", problem);
}

static void read_job(struct fg_diagnosis *diagnosis, const struct fg_listed_job *job, fg_time as_of)
{
	struct context context = { job, &diagnosis->passing, as_of };
	struct fg_passing_log own = { 0 };
	struct fg_cause_input input;

	if (job->passing_log && !diagnosis->passing.bits && !diagnosis->observations) {
		free(read_passing(&own, job->passing_log)); /* it only sharpens the excerpt */
		context.passing = &own;
	}
	fg_cause_input_open(&input, job->log);
	if (fg_cause_input_next(&input))
		read_logs(diagnosis, &input, &context);
	else if (!fg_cause_input_problem(&input))
		fg_warn("warning: %s: it is empty", input.name);
	close_input(diagnosis, &input);
	free(own.bits);
}

static void read_manifest(struct fg_diagnosis *diagnosis, struct fg_table *table, const char *path)
{
	struct fg_listed_jobs jobs = { 0 };
	const char *first_missing = NULL;
	long missing = 0, unlogged = 0;

	fg_listed_jobs_read(&jobs, table, path, diagnosis->as_of);
	for (size_t i = 0; i < jobs.list.count; i++) {
		const struct fg_listed_job *job = &jobs.list.items[i];

		/* A report has the job's results already, and better. */
		if (job->green || (diagnosis->observations && job->has_report))
			continue;
		if (!*job->log)
			unlogged++;
		else if (fg_exists(job->log))
			read_job(diagnosis, job, FG_MAX(diagnosis->as_of, jobs.newest));
		else if (!missing++)
			first_missing = job->log;
	}
	if (missing)
		fg_warn("warning: %s: passed over %ld missing log%s, such as %s", table->lines.name,
			missing, fg_plural(missing), first_missing);
	if (unlogged && !diagnosis->logs && !missing)
		fg_warn("warning: %s: no failed job has a file in column 'log'", table->lines.name);
	fg_listed_jobs_release(&jobs);
	fg_table_close(table);
}

void fg_diagnose_manifest(struct fg_diagnosis *diagnosis, const char *path)
{
	struct fg_table table;

	fg_table_open(&table, path, fg_manifest_columns);
	read_manifest(diagnosis, &table, path);
}

static void read_spooled_manifest(struct fg_diagnosis *diagnosis, struct fg_cause_input *input,
				  const char *path)
{
	char *spool = fg_cause_input_spool(input);
	struct fg_table table;

	fg_table_open(&table, spool, fg_manifest_columns);
	table.lines.name = input->name;
	unlink(spool);
	free(spool);
	read_manifest(diagnosis, &table, path);
}

static void annotate(const struct fg_diagnosis *diagnosis, cJSON *record)
{
	if (fg_json_is(record, "kind", "test")) {
		fg_cause_set_for_test(diagnosis->rules, record);
		fg_finding_file_annotate(&diagnosis->findings, record);
	}
	if (diagnosis->similar && fg_json_get(record, "cause"))
		fg_similar_add(diagnosis->similar, record);
}

static void read_records(const struct fg_diagnosis *diagnosis, struct fg_cause_input *input)
{
	static const char *const no_more[] = { NULL };
	struct fg_jsonl in;

	if (diagnosis->observations)
		fg_die("%s: these are records; --observations needs logs or a manifest",
		       input->name);
	char *spool = fg_cause_input_spool(input);

	fg_jsonl_open(&in, no_more);
	fg_lines_open(&in.lines, spool);
	in.lines.name = input->name;
	unlink(spool);
	free(spool);
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record)) {
		annotate(diagnosis, record);
		fg_jsonl_print(record);
	}
}

void fg_diagnose(struct fg_diagnosis *diagnosis, const char *path)
{
	struct fg_cause_input input;

	fg_cause_input_open(&input, path);
	if (!fg_cause_input_next(&input)) {
		/* An empty pipe is an earlier stage with no records. */
		if (!fg_cause_input_problem(&input) && !fg_equal(path, "-"))
			fg_warn("warning: %s: it holds no text", input.name);
	} else if (fg_cause_input_content(&input) == FG_RECORDS_CONTENT) {
		read_records(diagnosis, &input);
	} else if (fg_cause_input_content(&input) == FG_MANIFEST_CONTENT) {
		read_spooled_manifest(diagnosis, &input, path);
	} else {
		read_logs(diagnosis, &input,
			  &(struct context){ NULL, &diagnosis->passing, diagnosis->as_of });
	}
	close_input(diagnosis, &input);
}
