#include "act/comment.h"

#include "http/retry.h"
#include "io/jsonl.h"
#include "render/comment/comment.h"

#include <stdlib.h>
#include <string.h>

/* A comment is ours if it starts with this and a trusted account wrote it. The commit follows. */
#define MARKER "<!-- flakeguard-comment "

enum { RETRIES = 3, FIRST_WAIT = 2, MAX_WAIT = 60 };

struct session {
	const struct fg_act_settings *settings;
	const struct fg_comment_service *service;
	cJSON *json; /* of `change` */
	struct fg_change_record change;
	fg_failure_records failures;
	struct fg_findings findings;
	struct fg_comment_content content;

	struct fg_open_change pull;
	fg_change_comments comments; /* ours, as last read */
	bool created; /* the service has confirmed a comment of ours, listed or not */
	const char *outcome;

	struct fg_buf markdown;
	struct fg_remote_error error;
	struct fg_arena arena;
};

static const char *read_change(struct session *s, cJSON *json)
{
	const char *problem = fg_schema_read(&fg_change_record_schema, json, &s->change, &s->arena);
	const char *commit = s->change.head.commit;

	if (s->json)
		return "a second 'change' record; give those of one commit only";
	s->json = json;
	if (!problem && (!*commit || commit[strspn(commit, "0123456789abcdef")]))
		return "bad 'commit': expected a hash";
	return problem;
}

static void read_input(struct session *s, const char *const *paths)
{
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *json; (json = fg_jsonl_next(&in));) {
		const char *problem = NULL;
		struct fg_failure_record failure;

		if (fg_json_is(json, "kind", "change")) {
			problem = read_change(s, json);
		} else if (fg_json_is(json, "kind", "failure")) {
			problem = fg_schema_read(&fg_failure_record_schema, json, &failure,
						 &s->arena);
			FG_LIST_ADD(&s->arena, s->failures, failure);
		}
		if (problem)
			fg_lines_die(&in.lines, "%s", problem);
		if (json != s->json)
			cJSON_Delete(json);
	}
	if (!s->json)
		fg_die("--comment needs the 'change' record of fg-fetch --run; see fg-comment(1)");
}

static bool may_write(const struct session *s)
{
	return *s->pull.id.text && !s->pull.moved_on;
}

/* The head is read last, so that as little time as possible lies between that and a write. */
static bool read_pull(struct session *s)
{
	const struct fg_code_host *host = &s->service->host;
	const struct fg_change_head *head = &s->change.head;

	s->comments = (fg_change_comments){ 0 };
	if (!*s->pull.id.text && !host->find_open_change(host->self, head, &s->pull, &s->error))
		return false;
	return !may_write(s) ||
	       (host->list_comments(host->self, s->pull.id.text, MARKER, &s->comments, &s->error) &&
		host->find_open_change(host->self, head, &s->pull, &s->error));
}

/* After a write that got no reply, everything is read again before another is sent. */
static bool should_retry(const struct session *s, struct fg_http_backoff *backoff)
{
	return s->error.failure == FG_REMOTE_TRANSIENT &&
	       fg_http_backoff(backoff, FG_HTTP_NO_WAIT_GIVEN);
}

static struct fg_http_backoff new_backoff(void)
{
	return (struct fg_http_backoff){ .max_retries = RETRIES,
					 .first_wait = FIRST_WAIT,
					 .max_wait = MAX_WAIT };
}

/* Sets `*again` if the run has a second attempt by now, whoever started it. */
static bool check_attempt(struct session *s, const struct fg_change_run *run, bool *again)
{
	const struct fg_ci_source *source = &s->service->source;
	struct fg_ci_run now;

	if (!source->get_run(source->self, run->run, &now, &s->error))
		return false;
	*again = now.attempt > 1 || !*now.conclusion;
	return true;
}

/* The service's count of attempts is what limits this to once. */
static bool rerun_once(struct session *s, const struct fg_change_run *run)
{
	const struct fg_ci_writer *writer = &s->service->ci_writer;
	struct fg_http_backoff backoff = new_backoff();
	bool again = false;

	while (check_attempt(s, run, &again)) {
		if (again || writer->rerun_failed_jobs(writer->self, run->run, &s->error))
			return true;
		if (!should_retry(s, &backoff))
			return false;
	}
	return false;
}

/* The comment matters more, so a failure here is a warning. Returns false if it may pass. */
static bool rerun(struct session *s)
{
	bool finished = true;

	if (!s->findings.red_jobs)
		return true;
	if (!fg_findings_nothing_new(&s->findings))
		fg_warn("nothing is re-run, since a failure may be new");
	else if (!s->findings.transient.count)
		fg_warn("nothing is re-run, since no finished run is red with a flake or an outage");
	for (size_t i = 0; fg_findings_nothing_new(&s->findings) && i < s->findings.transient.count;
	     i++) {
		const struct fg_change_run *run = s->findings.transient.items[i];

		if (run->attempt > 1) {
			fg_warn("run %s has been re-run already", run->run);
		} else if (!s->settings->apply) {
			fg_warn("would re-run the failed jobs of run %s", run->run);
		} else if (rerun_once(s, run)) {
			fg_warn("the failed jobs of run %s are running again", run->run);
			FG_LIST_ADD(&s->arena, s->content.rerun, run);
		} else {
			fg_warn("warning: cannot re-run run %s: %s", run->run, s->error.message);
			finished &= !fg_remote_is_transient(&s->error);
		}
	}
	return finished;
}

/*
 * No service has a conditional write, so two of us may each add a comment, and so may one whose
 * first request was only slow. Hence the list is read again after adding, and the oldest wins.
 */
static bool write_comment(struct session *s, const char *body)
{
	const struct fg_code_host_writer *writer = &s->service->host_writer;
	const char *pull = s->pull.id.text;

	if (may_write(s) && !s->comments.count && !s->created) {
		s->outcome = "created";
		s->created = writer->add_comment(writer->self, pull, body, &s->error);
		if (!s->created || !read_pull(s))
			return false;
	}
	if (!may_write(s) || !s->comments.count)
		return true;
	if (!fg_equal(s->comments.items[0].body, body)) {
		s->outcome = "edited";
		if (!writer->edit_comment(writer->self, pull, s->comments.items[0].id.text, body,
					  &s->error))
			return false;
	}
	for (size_t i = 1; i < s->comments.count; i++)
		if (!writer->delete_comment(writer->self, pull, s->comments.items[i].id.text,
					    &s->error))
			return false;
	return true;
}

static int report_failure(struct session *s)
{
	/* A fork's own run has a token that may only read. The caller can still show the text. */
	s->outcome = s->error.forbidden ? "forbidden" : "failed";
	fg_warn("%scannot comment on the %s: %s", s->error.forbidden ? "warning: " : "",
		s->service->host.change_noun, s->error.message);
	return s->error.forbidden		   ? FG_EXIT_OK
	       : fg_remote_is_transient(&s->error) ? FG_EXIT_AGAIN
						   : FG_EXIT_TROUBLE;
}

static int keep_comment(struct session *s)
{
	struct fg_http_backoff backoff = new_backoff();
	struct fg_buf body = { 0 };
	bool done;

	/* The text ends without a line end, which a service would drop. */
	fg_buf_addf(&body, MARKER "%s -->\n%s", s->change.head.commit, s->markdown.data);
	fg_buf_cut(&body, body.length - 1);
	if (s->service->host.saved_comment) {
		char *saved = s->service->host.saved_comment(body.data);

		fg_buf_set(&body, saved);
		free(saved);
	}
	s->outcome = "unchanged";
	while (!(done = write_comment(s, body.data)) && should_retry(s, &backoff) && read_pull(s))
		;
	fg_buf_release(&body);
	if (!done)
		return report_failure(s);
	if (may_write(s))
		fg_warn("the comment on %s %s: %s", s->service->host.change_noun, s->pull.id.text,
			s->outcome);
	return FG_EXIT_OK;
}

static void render(struct session *s)
{
	enum { MARKER_ROOM = 200 };

	if (s->findings.red_jobs || s->comments.count)
		fg_comment_render(&s->markdown, &s->content,
				  s->service->host.comment_limit - MARKER_ROOM);
}

static int act(struct session *s)
{
	if (!read_pull(s)) {
		render(s);
		return report_failure(s);
	}
	bool finished = !may_write(s) || !s->settings->rerun || rerun(s);
	int status = FG_EXIT_OK;

	if (s->content.rerun.count && !read_pull(s)) {
		render(s);
		return report_failure(s);
	}
	render(s);
	if (!s->markdown.length)
		return FG_EXIT_OK;
	if (may_write(s) && s->settings->apply)
		status = keep_comment(s);
	else if (may_write(s))
		fg_warn("dry run: with --apply, this would be the comment on %s %s",
			s->service->host.change_noun, s->pull.id.text);
	if (!may_write(s)) {
		s->outcome = "none";
		fg_warn(s->pull.moved_on ? "no comment: the %s has a newer commit"
					 : "no comment: the run has no open %s",
			s->service->host.change_noun);
	}
	return status == FG_EXIT_OK && !finished ? FG_EXIT_AGAIN : status;
}

int fg_act_comment(const struct fg_act_settings *settings, const struct fg_comment_service *service,
		   const char *const *paths)
{
	struct session s = { .settings = settings, .service = service, .outcome = "none" };

	read_input(&s, paths);
	s.findings = fg_findings_make(&s.change, s.failures, &s.arena);
	s.content = (struct fg_comment_content){ &s.findings, settings->reproduce, { 0 } };
	int status = act(&s);

	fg_json_set_text(s.json, "markdown", fg_buf_text(&s.markdown));
	fg_json_set_text(s.json, "outcome", s.outcome);
	fg_jsonl_print(s.json);
	cJSON_Delete(s.json);
	fg_buf_release(&s.markdown);
	fg_remote_error_release(&s.error);
	fg_arena_release(&s.arena);
	return status;
}
