#include "act/act.h"

#include "act/ledger_sync.h"
#include "act/owners.h"
#include "io/files.h"
#include "quarantine/pytest_hook.h"
#include "services/github/contents.h"
#include "services/github/write.h"
#include "tickets/ledger.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A write with no answer may have happened, so it is never repeated: all is read and planned anew.
 */
enum { ROUNDS = 3, SETTLING_SECONDS = 15 };

struct round {
	struct fg_act_github *how;
	char *default_branch, *web_url, *owner, *codeowners;
	char *conftest, *hook_loader; /* the base's, and what to add if it needs the pytest hook */
	struct fg_branch_list list;
	struct fg_past past;
	struct fg_journal journal;
	struct fg_plan plan;
	struct fg_writer writer;
	bool online;
};

static void check_base(const char *base)
{
	if (!*base || fg_starts_with(base, "refs/") || fg_starts_with(base, "heads/") ||
	    fg_equal(base, "HEAD") || strstr(base, "..") || strpbrk(base, " ~^:?*[\\") ||
	    *base == '/')
		fg_usage_error(
			"bad value '%s' for --base: expected a branch's plain name, such as %s",
			base, FG_SCRATCH_BRANCH);
}

static bool read_repository(struct round *round)
{
	struct fg_act_github *how = round->how;
	struct fg_github_reply *reply = &round->writer.reply;

	if (!fg_github_get(&how->github, "", reply))
		return false;
	round->default_branch = fg_strdup(fg_json_text(reply->json, "default_branch"));
	round->web_url = fg_strdup(fg_json_text(reply->json, "html_url"));
	/* --repo may have another letter case, or be the name from before a rename or a transfer.
	 */
	round->writer.owner = round->owner = fg_strdup(fg_json_text(reply->json, "owner.login"));
	round->writer.web_url = round->journal.web_url = round->web_url;
	if (!*round->default_branch)
		fg_die("the reply about %s names no default branch; check --api", how->github.repo);
	if (fg_equal(how->base, round->default_branch) && !how->allow_default_branch)
		fg_die("%s is the default branch of %s, so nothing was written; give "
		       "--allow-default-branch to open pull requests against it",
		       how->base, how->github.repo);
	return true;
}

static bool read_github(struct round *round)
{
	struct fg_act_github *how = round->how;
	struct fg_github_reply *reply = &round->writer.reply;

	return read_repository(round) && fg_tickets_read(&how->tickets, &how->github, reply) &&
	       fg_journal_check(&round->journal, &how->github, &how->tickets.all, reply) &&
	       fg_branch_list_read(&round->list, &how->github, how->base, round->default_branch,
				   reply);
}

static void read_local_list(struct fg_branch_list *list, const char *path)
{
	fg_branch_list_release(list);
	fg_quarantine_read(&list->list, path);
	list->one_file =
		fg_equal(path, FG_QUARANTINE_PATH) && fg_exists(path) && !fg_is_folder(path);
	for (size_t i = 0; i < list->list.lines.count; i++) {
		const struct fg_quarantine_line *line = &list->list.lines.items[i];
		struct fg_buf text = { 0 };

		if (i && fg_equal(line->path, line[-1].path))
			continue;
		fg_read_file(line->path, &text);
		if (strlen(fg_buf_text(&text)) != text.length)
			fg_die("%s: cannot edit a file that is not plain text; decompress it",
			       line->path);
		FG_PUSH(list->files,
			(struct fg_branch_file){ fg_strdup(line->path), fg_buf_take(&text) });
	}
}

static bool opens_a_ticket(const struct fg_plan *plan)
{
	for (size_t i = 0; i < plan->steps.count; i++)
		if (plan->steps.items[i]->deed == FG_DEED_OPEN)
			return true;
	return false;
}

static bool opens_a_quarantine(const struct fg_plan *plan)
{
	for (size_t i = 0; i < plan->steps.count; i++)
		if (plan->steps.items[i]->deed == FG_DEED_OPEN &&
		    fg_json_is(plan->steps.items[i]->ticket, "type", "quarantine"))
			return true;
	return false;
}

static bool look_for_hook(struct round *round)
{
	struct fg_github *github = &round->how->github;
	struct fg_github_reply *reply = &round->writer.reply;
	const char *commit = round->list.commit;
	char *hook = NULL;

	if (!round->how->pytest_hook || !commit || !opens_a_quarantine(&round->plan))
		return true;
	if (!fg_github_file(github, FG_PYTEST_HOOK_PATH, commit, &hook, reply))
		return false;
	if (hook) {
		free(hook);
		return true;
	}
	if (!fg_github_file(github, FG_PYTEST_CONFTEST_PATH, commit, &round->conftest, reply))
		return false;
	if (!round->conftest)
		round->conftest = fg_strdup("");
	round->hook_loader = fg_pytest_hook_loader(round->conftest, strlen(round->conftest));
	return true;
}

/* Only a dry run goes on without GitHub. */
static bool prepare(struct round *round, const fg_record_list *records)
{
	struct fg_act_github *how = round->how;

	fg_ledger_read(how->ledger, &round->past.entries);
	fg_journal_open(&round->journal, &round->past.entries);
	round->online = how->github.has_token && read_github(round);
	if (!round->online && how->apply)
		return false;
	if (round->online) {
		round->past.tickets = how->tickets.all;
		how->tickets.all = (fg_record_list){ 0 };
	} else {
		fg_warn("could not check the default branch, the tickets that exist, the list on %s or "
			"CODEOWNERS: %s",
			how->base,
			how->github.has_token ? round->writer.reply.problem
					      : "neither GITHUB_TOKEN nor GH_TOKEN is set");
		read_local_list(&round->list, how->quarantine);
	}
	fg_past_index(&round->past, &round->list.list, true);
	round->plan.user = how->tickets.user;
	fg_plan_make(&round->plan, records);
	if (how->embargo && round->plan.steps.count)
		fg_die("%s", how->embargo);
	if (round->online && !look_for_hook(round) && how->apply)
		return false;
	return !round->online || !opens_a_ticket(&round->plan) ||
	       fg_owners_read(&how->github, round->default_branch, &round->codeowners,
			      &round->writer.reply) ||
	       !how->apply;
}

/* What people did, and what a run that died left half done or unnoted. */
static bool catch_up(struct round *round)
{
	for (size_t i = 0; i < round->past.tickets.count; i++) {
		const cJSON *ticket = round->past.tickets.items[i];

		if (fg_ticket_is_pull(ticket) && fg_json_is(ticket, "state", "open") &&
		    !fg_json_flag(ticket, "labelled") &&
		    !fg_journal_knows(&round->journal, ticket) &&
		    !fg_write_label(&round->writer, ticket))
			return false;
		fg_journal_note(&round->journal, &round->plan, ticket, NULL);
	}
	for (size_t i = 0; i < round->plan.fates.count; i++) {
		const cJSON *record = round->plan.fates.items[i].record;
		const cJSON *issue = fg_past_of(&round->past, record).open[FG_TICKET_ISSUE];

		if (fg_past_lacks_failure(&round->past, &round->list.list, record))
			fg_journal_note_record(&round->journal, record, FG_DO_QUARANTINE,
					       "unchanged");
		/* An issue that was deleted lives on in the ledger alone. */
		if (fg_record_action(record) == FG_DO_CLOSE && !fg_record_is_screened(record) &&
		    fg_json_get(issue, "outcome"))
			fg_journal_note_record(&round->journal, record, FG_DO_CLOSE, "closed");
	}
	return true;
}

static void tell(const struct round *round, const struct fg_step *step, const char *problem)
{
	static const char *const verbs[][2] = {
		[FG_DEED_OPEN] = { "open", "opened" },
		[FG_DEED_REFRESH] = { "update", "updated" },
		[FG_DEED_AMEND] = { "amend", "amended" },
		[FG_DEED_CLOSE] = { "close", "closed" },
		[FG_DEED_REOPEN] = { "reopen", "reopened" },
	};
	const char *type = fg_json_text(step->ticket, "type"),
		   *url = fg_json_text(step->ticket, "url");
	const char *noun = fg_ticket_is_pull(step->ticket) ? " pull request"
			   : fg_equal(type, "review")	   ? " queue"
			   : fg_equal(type, "issue")	   ? ""
							   : " issue";
	struct fg_buf what = { 0 };

	fg_buf_addf(&what, "the %s%s%s%s", type, noun, *url ? " " : "", url);
	if (step->deed == FG_DEED_OPEN && fg_ticket_is_pull(step->ticket) && !*url)
		fg_buf_addf(&what, " from %s into %s%s", fg_json_text(step->marker, "branch"),
			    round->how->base, round->list.base_missing ? ", a new branch" : "");
	if (problem)
		fg_warn("cannot %s %s: %s", verbs[step->deed][0], what.data, problem);
	else if (!round->how->apply)
		fg_info("would %s %s", verbs[step->deed][0], what.data);
	else
		fg_warn("%s %s", step->instead ? "found" : verbs[step->deed][1], what.data);
	fg_buf_release(&what);
}

static bool take_step(struct round *round, struct fg_step *step)
{
	struct fg_act_github *how = round->how;
	struct fg_drafting with = { .plan = &round->plan,
				    .base_list = &round->list,
				    .default_branch = round->default_branch,
				    .codeowners = round->codeowners,
				    .conftest = round->conftest,
				    .hook_loader = round->hook_loader,
				    .reproduce = how->reproduce,
				    .ping_owners = how->ping_owners,
				    .replay = how->replay };
	struct fg_branch_list own_list = { 0 };
	struct fg_draft draft;
	bool taken =
		step->deed != FG_DEED_AMEND ||
		fg_branch_list_read(&own_list, &how->github, fg_json_text(step->marker, "branch"),
				    round->default_branch, &round->writer.reply);

	fg_draft_make(&draft, &with, step, &own_list);
	taken = taken && (!how->apply || fg_write_step(&round->writer, step, &draft, &own_list));
	tell(round, step, taken ? NULL : round->writer.reply.problem);
	if (taken && !how->apply)
		fg_draft_show(&draft);
	fg_draft_release(&draft);
	fg_branch_list_release(&own_list);
	return taken;
}

static bool cites_only_what_exists(const struct fg_step *step)
{
	for (size_t i = 0; i < step->related.count; i++)
		if (!fg_json_get(step->related.items[i], "number"))
			return false;
	return true;
}

static const char *edit_outcome(const struct fg_step *step)
{
	if (step->deed != FG_DEED_REFRESH && step->deed != FG_DEED_AMEND)
		return NULL;
	return step->news.count ? "commented" : "refreshed";
}

static int status_of(const struct fg_github_reply *reply)
{
	return fg_github_is_transient(reply) ? FG_EXIT_AGAIN : FG_EXIT_TROUBLE;
}

/* One locked issue or forbidden pull request must not hold up the rest for good. */
static int take_steps(struct round *round)
{
	int status = FG_EXIT_OK;

	for (size_t i = 0; i < round->plan.steps.count; i++) {
		struct fg_step *step = round->plan.steps.items[i];

		if (round->how->apply && !cites_only_what_exists(step))
			continue;
		step->done = take_step(round, step);
		if (step->done && round->how->apply && !step->instead)
			fg_journal_note(&round->journal, &round->plan, step->ticket,
					edit_outcome(step));
		if (round->writer.stranger) {
			fg_warn("this token posts as %s, whose tickets the next run would not know; add "
				"'author = %s' to your own settings, or give --author",
				round->writer.stranger, round->writer.stranger);
			return FG_EXIT_TROUBLE;
		}
		if (step->done)
			continue;
		status = status_of(&round->writer.reply);
		step->failed = status == FG_EXIT_TROUBLE;
		if (!step->failed ||
		    (step->deed == FG_DEED_OPEN && !fg_ticket_is_pull(step->ticket) &&
		     round->writer.reply.http.status != 422))
			break;
	}
	return status;
}

/* `meant` holds the outcomes of earlier rounds, whose work a later one finds done. */
static void set_outcomes(const struct round *round, const char **meant)
{
	for (size_t i = 0; i < round->plan.fates.count; i++) {
		const struct fg_fate *fate = &round->plan.fates.items[i];
		const struct fg_step *step = fate->step;

		if (step && !meant[i])
			meant[i] = fate->outcome;
		const char *outcome = meant[i] ? meant[i] : fate->outcome;

		if (step && !round->how->apply)
			outcome = "dry_run";
		else if (step && !step->done)
			outcome = step->failed ? "failed" : "pending";
		else if (step && step->instead)
			outcome = step->instead;
		fg_json_set_text(fate->record, "outcome", outcome);
		fg_json_copy(fate->record,
			     fg_json_is(fate->record, "kind", "log") ? "ticket_url" : "url",
			     fate->ticket, "url");
	}
}

static int play_round(struct fg_act_github *how, const fg_record_list *records, int ledger,
		      const char **meant)
{
	struct round round = {
		.how = how,
		.journal = { .path = how->ledger,
			     .repo = how->github.repo,
			     .fd = ledger,
			     .now = how->now },
		.plan = { .past = &round.past,
			  .list = &round.list.list,
			  .base = how->base,
			  .batch = how->batch },
		.writer = { .github = &how->github,
			    .tickets = &how->tickets,
			    .base_list = &round.list,
			    .base = how->base },
	};
	int status;

	if (prepare(&round, records) && (!how->apply || catch_up(&round))) {
		status = take_steps(&round);
	} else {
		fg_warn("cannot work on %s: %s", how->github.repo, round.writer.reply.problem);
		status = status_of(&round.writer.reply);
	}
	set_outcomes(&round, meant);
	fg_writer_release(&round.writer);
	fg_plan_release(&round.plan);
	fg_journal_release(&round.journal);
	fg_past_release(&round.past);
	fg_branch_list_release(&round.list);
	free(round.default_branch);
	free(round.web_url);
	free(round.owner);
	free(round.codeowners);
	free(round.conftest);
	free(round.hook_loader);
	return status;
}

int fg_act_on_github(struct fg_act_github *how, const fg_record_list *records)
{
	check_base(how->base);
	fg_github_open(&how->github);
	if (how->apply && !how->github.has_token)
		fg_die("--apply needs a token in GITHUB_TOKEN or GH_TOKEN");
	const char **meant = fg_alloc(records->count, sizeof(*meant));
	int ledger = how->apply ? fg_lock_for_appending(how->ledger) : -1, status;

	for (size_t i = 0; i < records->count; i++)
		if (fg_json_is(records->items[i], "kind", "test") ||
		    fg_json_get(records->items[i], "action"))
			fg_json_set_text(records->items[i], "outcome",
					 fg_record_action(records->items[i]) == FG_DO_NOTHING
						 ? "none"
						 : "pending");
	for (int left = ROUNDS;; fg_http_sleep(SETTLING_SECONDS)) {
		status = play_round(how, records, ledger, meant);
		if (status != FG_EXIT_AGAIN || !--left || how->github.stopped || !how->apply)
			break;
		fg_warn("looking at what GitHub holds before trying again");
	}
	if (status == FG_EXIT_AGAIN)
		fg_warn("stopped early; run it again to finish");
	if (ledger >= 0)
		close(ledger);
	free(meant);
	fg_github_close(&how->github);
	fg_tickets_release(&how->tickets);
	return status;
}
