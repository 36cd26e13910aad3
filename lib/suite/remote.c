#include "suite/remote.h"

#include "ci_env/job.h"
#include "io/files.h"
#include "io/jsonl.h"
#include "process/installed.h"
#include "process/process.h"
#include "process/scratch.h"
#include "screen/inputs/past_source.h"
#include "store/store.h"
#include "sync/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fg_suite_remote_pull(struct fg_suite_remote *remote)
{
	fg_transport_check_address(remote->address);
	remote->scratch = fg_scratch_make();
	remote->history = fg_format("%s/history", remote->scratch);
	remote->records = fg_format("%s/records.jsonl", remote->scratch);
	enum fg_sync_result result =
		fg_sync_job_pull(remote->address, remote->history, remote->timeout);
	bool usable = result == FG_SYNC_DONE && fg_past_source_has_baseline(remote->history);

	if (usable)
		return;
	/* Otherwise an upgrade would stop every job until the next sweep. */
	if (result == FG_SYNC_DONE)
		fg_warn("the remote's baseline is damaged or of another release; the next sweep replaces it");
	fg_warn("warning: this run is judged without history: no unlisted flake is forgiven, and no missing test is noticed");
	fg_scratch_remove(remote->history);
}

/* Many reports have no time, and ids such as CircleCI's do not say which run came first. */
static void add_dated_rows(struct fg_buf *out, const char *path, fg_time time)
{
	struct fg_buf rows = { 0 };

	fg_read_file(path, &rows);
	for (char *rest = rows.data, *line; (line = strsep(&rest, "\n")) && *line;) {
		const char *field = line;

		for (int column = 0; column < FG_COL_TIME && strchr(field, '\t'); column++)
			field = strchr(field, '\t') + 1;
		fg_buf_addf(out, "%.*s%s%s\n", (int)(field - line), line,
			    *field == '\t' ? fg_time_text(time).text : "", field);
	}
	fg_buf_release(&rows);
}

/* A sweep drops a record that has no time. */
static void add_dated_records(struct fg_buf *out, const char *path, fg_time time)
{
	const char *const paths[] = { path, NULL };
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record)) {
		if (!fg_json_get(record, "as_of"))
			fg_json_set_time(record, "as_of", time);
		fg_buf_add_json(out, record);
		fg_buf_adds(out, "\n");
	}
}

/* fg-store redacts the rows. As another process, it cannot take the verdict down with it. */
static bool add_to_store(const char *store, const char *rows)
{
	char *program = fg_installed_path("bin/fg-store");
	const char *const words[] = { program, "add", "--config=/dev/null", "--store", store,
				      rows,    NULL };
	struct fg_process process = { .argv = words };
	bool added = fg_process_run(&process);

	fg_process_exit_if_interrupted();
	if (!added)
		fputs(fg_buf_text(&process.err.text), stderr);
	fg_process_release(&process);
	free(program);
	return added;
}

/* Makes a store of nothing but this job. */
static bool make_store(const struct fg_suite_remote *remote, const char *store, const char *rows)
{
	char *dated = fg_format("%s/rows.tsv", remote->scratch);
	struct fg_buf text = { 0 };
	fg_time now = fg_time_now();

	add_dated_rows(&text, rows, now);
	fg_store_write(remote->scratch, "rows.tsv", fg_buf_text(&text), text.length);
	bool made = text.length && add_to_store(store, dated);

	if (made) {
		fg_buf_cut(&text, 0);
		add_dated_records(&text, remote->records, now);
		fg_store_write(store, FG_STORE_NEW_SCREENED "/job.jsonl", text.data, text.length);
	}
	fg_buf_release(&text);
	free(dated);
	return made;
}

void fg_suite_remote_push(const struct fg_suite_remote *remote, const char *rows, bool unplaced)
{
	enum fg_ci_env_origin origin = fg_ci_env_origin();

	if (origin == FG_CI_ENV_UNTRUSTED) {
		fg_warn("not pushing the results, since this job may be a fork's");
		return;
	}
	if (origin == FG_CI_ENV_UNKNOWN && !remote->run_given) {
		fg_warn("not pushing the results, since no CI system or --run names this run");
		return;
	}
	if (unplaced) {
		fg_warn("not pushing the results, since nothing names their branch, and HEAD may not be on the mainline; give --commit and --branch");
		return;
	}
	char *store = fg_format("%s/job", remote->scratch);

	if (!make_store(remote, store, rows) ||
	    fg_sync_job_push(remote->address, store, remote->timeout) != FG_SYNC_DONE)
		fg_warn("warning: this job's results were not pushed, so the history will lack them");
	free(store);
}

void fg_suite_remote_release(struct fg_suite_remote *remote)
{
	if (remote->scratch)
		fg_scratch_remove(remote->scratch);
	free(remote->scratch);
	free(remote->history);
	free(remote->records);
	*remote = (struct fg_suite_remote){ 0 };
}
