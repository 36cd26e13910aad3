#include "act/comment.h"
#include "config/options.h"
#include "records/problem.h"
#include "remote/branch_list.h"
#include "services/choice/choice.h"
#include "store/jsonl/snapshots.h"
#include "store/store.h"
#include "tickets/ledger.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct fg_act_settings settings = { .ledger = FG_STORE_DEFAULT_LEDGER,
					   .quarantine = FG_QUARANTINE_PATH,
					   .base = FG_SCRATCH_BRANCH,
					   .branch_prefix = FG_BRANCH_PREFIX,
					   .commit_message = "{}",
					   .reproduce = "" };
static struct fg_services services = FG_SERVICES_DEFAULTS;
static bool local, comment;
static long max_age = 7;
static const char *log_path, *problems_path;

static const struct fg_option options[] = {
	FG_OPTION(FLAG, "apply", &settings.apply, "",
		  "really do it; without this, nothing is written"),
	FG_OPTION(FLAG, "local", &local, "", "act on the quarantine list and the ledger"),
	FG_OPTION(FLAG, "comment", &comment, "",
		  "keep a pull request's comment on fg-judge's calls"),
	FG_OPTION(FLAG, "rerun", &settings.rerun, "",
		  "with --comment: re-run jobs if nothing is new"),
	FG_SERVICES_OPTIONS(&services),
	FG_BASE_OPTION(&settings.base),
	FG_BRANCH_PREFIX_OPTION(&settings.branch_prefix),
	FG_SETTING(TEXT, "commit-message", &settings.commit_message, "TEXT",
		   "the message of our commits; {} is the usual one"),
	FG_SETTING(FLAG, "allow-default-branch", &settings.allow_default_branch, "",
		   "let --base be the default branch"),
	FG_OPTION(FLAG, "batch", &settings.batch, "", "put all quarantines in one pull request"),
	FG_SETTING(TEXT, "reproduce", &settings.reproduce, "COMMAND",
		   "how issues say to run a test; {} is its id"),
	FG_SETTING(FLAG, "ping-owners", &settings.ping_owners, "",
		   "notify the code owners of a new issue"),
	FG_SETTING(FLAG, "pytest-hook", &settings.pytest_hook, "",
		   "add the pytest hook with a quarantine, if it is missing"),
	FG_SERVICES_AUTHOR_OPTION(&services),
	FG_OPTION(TEXT, "ledger", &settings.ledger, "FILE", "the ledger"),
	FG_OPTION(TEXT, "quarantine", &settings.quarantine, "PATH", "the quarantine list"),
	FG_OPTION(TEXT, "log", &log_path, "FILE",
		  "write the changes there, and show only warnings"),
	FG_PROBLEMS_OPTION(&problems_path),
	FG_OPTION(FLAG, "replay", &settings.replay, "", "act on evidence of any age"),
	FG_SETTING(COUNT, "max-age", &max_age, "DAYS", "refuse to apply older evidence"),
	{ 0 }
};

static const struct fg_command command = {
	.name = "fg-act",
	.operands = "[FILE...]",
	.summary = "Carry out fg-gate's decisions, or by default show what they would change.",
	.example = "fg-act --apply --repo acme/shop decisions.jsonl",
	.options = options,
};

/* Why the record is too old to act on, or NULL. */
static char *age_problem(const struct fg_record *record)
{
	fg_time as_of = record->screened ? record->screened->as_of : record->as_of;

	/* Old screened runs are kept on purpose, so only the time in `screened` counts. */
	if (record->screen_summary || (record->screen && !record->screened))
		return NULL;
	if (!settings.apply || settings.replay || as_of == FG_NO_TIME ||
	    settings.now - as_of <= max_age * FG_DAY)
		return NULL;
	return fg_format("the evidence is as of %s, older than max-age (%ld day%s), so nothing "
			 "was written; sweep newer runs, or give --replay",
			 fg_date_text(as_of).text, max_age, fg_plural(max_age));
}

/* Old evidence that calls for nothing is no error: a repository may simply be quiet. */
static void refuse_old_evidence(const struct fg_record_set *records)
{
	for (size_t i = 0; i < records->list.count; i++) {
		const struct fg_record *record = records->list.items[i];
		char *problem = age_problem(record);

		if (problem) {
			free(settings.stale);
			settings.stale = problem;
		}
		if (problem && record->decision && fg_action_writes(record->decision->action))
			fg_die("%s", problem);
	}
}

static void announce(void)
{
	const char *manner = settings.replay ? " as a replay" : "";
	const char *repo = services.code ? services.code->tracker.project : NULL;

	if (settings.apply && !local && !repo)
		fg_usage_error("--apply needs a place to act: add --local or --repo OWNER/NAME");
	if (local && repo)
		fg_usage_error("give either --local or --repo, not both");
	if (!*settings.ledger || !*settings.quarantine)
		fg_usage_error("--ledger and --quarantine need a path");
	if (settings.pytest_hook && !repo && !fg_equal(settings.quarantine, FG_QUARANTINE_PATH))
		fg_usage_error("the pytest hook reads only " FG_QUARANTINE_PATH
			       "; leave out --quarantine or pytest-hook");
	fg_log_messages_to(log_path);
	/* A person who is watching is told even if there is a log; cron is not. */
	if (!settings.apply)
		(isatty(STDERR_FILENO) ? fg_warn : fg_info)(
			"dry run: nothing is written without --apply%s", repo ? "" : " --local");
	else if (local)
		fg_warn("applying locally%s, to %s and %s", manner, settings.quarantine,
			settings.ledger);
	else
		fg_warn("applying%s to %s, with %ss against %s", manner, repo,
			services.code->tracker.change_noun, settings.base);
}

static bool is_plain_branch(const char *name)
{
	return *name && !FG_STARTS_WITH_ANY(name, "refs/", "heads/", "/") &&
	       !fg_equal(name, "HEAD") && !strstr(name, "..") && !strpbrk(name, " ~^:?*[\\");
}

static void check_git_settings(void)
{
	if (!is_plain_branch(settings.branch_prefix))
		fg_usage_error(
			"bad value '%s' for --branch-prefix: expected the start of a branch's name, such as %s",
			settings.branch_prefix, FG_BRANCH_PREFIX);
	if (!is_plain_branch(settings.base))
		fg_usage_error(
			"bad value '%s' for --base: expected a branch's plain name, such as %s",
			settings.base, FG_SCRATCH_BRANCH);
	if (!*settings.commit_message)
		fg_usage_error("--commit-message needs a text, such as 'test: {}'");
}

static void open_services(void)
{
	char *problem = fg_services_open(&services);

	if (problem)
		fg_usage_error("%s", problem);
	if (services.ci && !services.code)
		fg_usage_error(
			"%s has no tickets; name a repository for them with --tracker and --tracker-repo, "
			"or give --local in place of --repo",
			services.ci->name);
}

static void require_token(void)
{
	if (settings.apply && services.code->no_token)
		fg_die("--apply needs a token in %s", services.code->no_token);
}

static int keep_comment(const char *const *paths)
{
	if (!services.ci || local)
		fg_usage_error("--comment needs --repo OWNER/NAME, and no --local");
	require_token();
	struct fg_comment_service service = {
		.host = services.code->host,
		.host_writer = fg_services_writers(services.code).host,
		.source = services.ci->source,
		.ci_writer = fg_services_writers(services.ci).ci,
	};

	if (settings.rerun && !service.ci_writer.self)
		fg_usage_error("--rerun cannot start jobs on %s", services.ci->name);
	return fg_act_comment(&settings, &service, paths);
}

static int act_on_service(const struct fg_record_set *records)
{
	const struct fg_service *code = services.code;
	struct fg_service_writers writers = fg_services_writers(code);

	check_git_settings();
	require_token();
	char *offline =
		code->no_token ? fg_format("there is no token in %s", code->no_token) : NULL;
	struct fg_act_service service = { code->tracker, code->host, writers.tracker, writers.host,
					  offline };
	int status = fg_act_remotely(&settings, &service, records);

	free(offline);
	return status;
}

int main(int argc, char **argv)
{
	struct fg_args args = fg_parse_command(&command, argc, argv);
	const char *const *paths = fg_input_paths(&args);
	struct fg_record_set records = { 0 };
	int status = FG_EXIT_OK;

	fg_problems_to(problems_path);
	open_services();
	if (comment) {
		status = keep_comment(paths);
		fg_services_close(&services);
		return fg_finish(status);
	}
	if (settings.rerun)
		fg_usage_error("--rerun needs --comment");
	char *base = fg_base_branch(settings.base, settings.branch_prefix);

	settings.base = base;
	announce();
	fg_record_set_read(&records, paths, FG_AFTER_GATE);
	settings.now = settings.apply ? fg_time_now() : FG_NO_TIME;
	refuse_old_evidence(&records);
	/* A folder with a ledger alone would be no store to a later sweep, and git would see it. */
	if (settings.apply && fg_equal(settings.ledger, FG_STORE_DEFAULT_LEDGER))
		fg_store_make(FG_STORE_DEFAULT);
	if (services.code)
		status = act_on_service(&records);
	else
		fg_act_locally(&settings, &records);
	if (settings.apply)
		fg_snapshots_update_file(settings.ledger);
	fg_record_set_print(&records);
	fg_record_set_release(&records);
	fg_services_close(&services);
	free(settings.stale);
	free(base);
	return fg_finish(status);
}
