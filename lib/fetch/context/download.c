#include "fetch/context/download.h"

#include "base/sha256.h"
#include "fetch/context/run_files.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>

enum { FETCHES_TO_TRY = 3, MEGABYTE = 1 << 20 };

/* An artifact or, if that is NULL, a job's log. */
struct file {
	const struct fg_ci_artifact *artifact;
	const struct fg_ci_job *job;
	struct fg_ci_download *download;
	char *label;
	bool optional;
};

char *fg_fetch_artifact_label(const struct fg_ci_run *run, const struct fg_ci_artifact *artifact)
{
	return fg_format("artifact '%s' of run %s", artifact->name, run->id.text);
}

size_t fg_fetch_size_limit(const struct fg_fetch_session *session)
{
	return (size_t)FG_MIN(session->settings->max_megabytes, MEGABYTE) * MEGABYTE;
}

void fg_fetch_warn_too_large(struct fg_fetch_session *session, const char *topic, const char *label)
{
	fg_fetch_warn(session, topic,
		      "warning: skipped %s, which is over %ld MB; see --max-megabytes", label,
		      session->settings->max_megabytes);
}

static void postpone(struct fg_fetch_session *session, const struct file *file)
{
	struct fg_ci_download *download = file->download;
	bool outage = ++session->failures_in_a_row >= FG_FETCH_OUTAGE;

	if (file->optional)
		download->failed_optional = session->optional_failed = true;
	else
		download->failed_required = true;
	if (outage && !file->optional)
		fg_fetch_stop(session, "download %s", file->label);
	else if (!outage && ++download->failures >= FETCHES_TO_TRY)
		download->state = FG_CI_UNAVAILABLE;
	session->postponed += !file->optional && download->state == FG_CI_NOT_TRIED;
	fg_fetch_warn(session, NULL, "warning: %s %s: %s",
		      download->state == FG_CI_UNAVAILABLE ? "gave up on" : "cannot download",
		      file->label, session->error.message);
}

/* The tests' results are in the reports, so a fetch can do without a log that is refused. */
static void pass_over_log(struct fg_fetch_session *session, const struct file *file)
{
	file->download->failed_optional = session->optional_failed = true;
	if (++file->download->failures >= FETCHES_TO_TRY)
		file->download->state = FG_CI_UNAVAILABLE;
	fg_fetch_warn(session, "refused log", "warning: cannot download %s: %s", file->label,
		      session->error.message);
}

static bool request(struct fg_fetch_session *session, const struct file *file)
{
	const struct fg_ci_source *source = session->source;
	size_t limit = fg_fetch_size_limit(session);
	enum fg_ci_file_status status =
		file->artifact ? source->download_artifact(source->self, file->artifact, limit,
							   &session->bytes, &session->error)
			       : source->download_log(source->self, file->job, limit,
						      &session->bytes, &session->error);

	if (status == FG_CI_FILE_READ)
		session->failures_in_a_row = 0;
	else if (status != FG_CI_FILE_FAILED)
		file->download->state = FG_CI_UNAVAILABLE;
	else if (session->error.failure == FG_REMOTE_TRANSIENT)
		postpone(session, file);
	else if (!file->artifact && session->error.forbidden)
		pass_over_log(session, file);
	else
		fg_fetch_stop(session, "download %s", file->label);
	if (status == FG_CI_FILE_TOO_LARGE)
		fg_fetch_warn_too_large(session, NULL, file->label);
	return status == FG_CI_FILE_READ;
}

static bool matches_digest(const struct fg_buf *bytes, const char *digest)
{
	return !fg_starts_with(digest, "sha256:") ||
	       fg_equal(digest + strlen("sha256:"),
			fg_sha256(fg_buf_text(bytes), bytes->length, 64).hex);
}

/* A wrong digest may be damage in transit, so it gets a second try. */
static bool request_verified(struct fg_fetch_session *session, const struct file *file)
{
	for (int tries = 0; tries < 2; tries++) {
		if (!request(session, file))
			return false;
		if (!file->artifact || matches_digest(&session->bytes, file->artifact->digest))
			return true;
	}
	file->download->state = FG_CI_DAMAGED;
	fg_fetch_warn(session, NULL, "warning: skipped %s: it does not match its digest",
		      file->label);
	return false;
}

/* It frees the file's label. */
static bool download_file(struct fg_fetch_session *session, const struct fg_ci_run *run,
			  struct file file)
{
	struct fg_ci_download before = *file.download;
	bool skip = session->stopped || before.failed_required ||
		    (file.optional &&
		     (before.failed_optional || session->failures_in_a_row >= FG_FETCH_OUTAGE));
	bool read = !skip && request_verified(session, &file);

	if (file.download->state != before.state || file.download->failures != before.failures)
		fg_fetch_save_run(session->store, run);
	free(file.label);
	return read;
}

bool fg_fetch_download_artifact(struct fg_fetch_session *session, const struct fg_ci_run *run,
				struct fg_ci_artifact *artifact, bool optional)
{
	return download_file(session, run,
			     (struct file){ .artifact = artifact,
					    .download = &artifact->download,
					    .label = fg_fetch_artifact_label(run, artifact),
					    .optional = optional });
}

void fg_fetch_download_log(struct fg_fetch_session *session, const struct fg_ci_run *run,
			   struct fg_ci_job *job)
{
	struct file file = { .job = job, .download = &job->log, .optional = true };

	if (job->log.state != FG_CI_NOT_TRIED)
		return;
	file.label = fg_format("the log of job '%s' of run %s", job->name, run->id.text);
	if (!download_file(session, run, file))
		return;
	char *path = fg_fetch_log_path(session->store, run, job);

	fg_replace_file(path, fg_buf_text(&session->bytes), session->bytes.length);
	job->log.state = FG_CI_DOWNLOADED;
	session->logs++;
	fg_fetch_save_run(session->store, run);
	free(path);
}
