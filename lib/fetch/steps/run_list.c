/* Lists the runs that a fetch concerns: those in its window of time that pass the --only filters.
 */
#include "fetch/steps/steps.h"

#include "base/glob.h"
#include "records/mainline.h"
#include "store/tables/cutoff.h"

struct window {
	fg_time from, to;
};

static struct window window_of(const struct fg_fetch_session *session)
{
	const struct fg_fetch_settings *settings = session->settings;
	bool bounded = settings->until != FG_NO_TIME;
	fg_time end = bounded ? settings->until : fg_time_now();
	long days = settings->days ? FG_MIN(settings->days, end / FG_DAY) : FG_FETCH_ALL_DAYS;
	/* Whole days keep the request cacheable. One more day allows for a slow clock. */
	fg_time from =
		settings->since != FG_NO_TIME ? settings->since : (end / FG_DAY - days) * FG_DAY;
	fg_time to = bounded ? end : (end / FG_DAY + 2) * FG_DAY - 1;
	/* The store would reject runs from before the time up to which it was pruned. */
	fg_time cutoff = fg_cutoff_read(session->store);

	return (struct window){ FG_MAX(from, cutoff), to };
}

static bool admits(const fg_strings *globs, const char *text)
{
	return !globs->count || fg_glob_find(globs, text);
}

static bool is_wanted(const struct fg_fetch_settings *settings, struct window window,
		      const struct fg_ci_run *run)
{
	return run->created >= window.from && run->created <= window.to &&
	       admits(&settings->branches, run->branch) && admits(&settings->events, run->event);
}

/* Drops unwanted and repeated runs. Returns how many of the wanted ones are untrusted. */
static long filter_runs(const struct fg_fetch_settings *settings, struct window window,
			fg_ci_runs *runs)
{
	struct fg_map ids = { 0 };
	size_t kept = 0;
	long untrusted = 0;

	for (size_t i = 0; i < runs->count; i++) {
		struct fg_ci_run run = runs->items[i];
		bool wanted =
			is_wanted(settings, window, &run) && fg_map_adds_new(&ids, run.id.text);

		/* Naming an indirect event in full is how a user says that it can be trusted. */
		run.untrusted = run.from_fork ||
				(run.indirect && !fg_strings_have(&settings->events, run.event));
		untrusted += wanted && run.untrusted;
		if (wanted && (settings->forks || !run.untrusted))
			runs->items[kept++] = run;
	}
	runs->count = kept;
	fg_map_release(&ids);
	return untrusted;
}

static int newest_first(const void *left, const void *right)
{
	const struct fg_ci_run *a = left, *b = right;

	return a->created != b->created ? FG_COMPARE(b->created, a->created)
					: fg_natural_compare(b->id.text, a->id.text);
}

/* Where fg-stats would fall back on the busiest branch, the project's default is used. */
static const char *choose_mainline(const fg_ci_runs *runs, const char *configured,
				   const char *default_branch)
{
	struct fg_mainline_vote vote = { 0 };

	if (configured && *configured)
		return configured;
	for (size_t i = 0; i < runs->count; i++)
		if (!runs->items[i].untrusted)
			fg_mainline_vote_add(&vote, runs->items[i].event, runs->items[i].branch);
	const char *mainline = fg_mainline_vote_result(&vote, default_branch);

	fg_mainline_vote_release(&vote);
	return mainline;
}

/* A row with no branch would be the mainline's, and one with its name would look so to a person. */
void fg_fetch_disambiguate_branch(struct fg_ci_run *run, const char *mainline,
				  struct fg_arena *arena)
{
	if (!*run->branch)
		run->branch = "(unknown)";
	else if (run->pull_request && !run->untrusted &&
		 (fg_mainline_matches(mainline, run->branch) ||
		  fg_mainline_matches(NULL, run->branch)))
		run->branch = fg_arena_format(arena, FG_PULL_PREFIX "%s", run->branch);
}

static void mark_newest(fg_ci_runs *runs)
{
	struct fg_map workflows = { 0 };

	for (size_t i = 0; i < runs->count; i++)
		runs->items[i].newest = runs->items[i].mainline &&
					fg_map_adds_new(&workflows, runs->items[i].workflow);
	fg_map_release(&workflows);
}

/* A log from the merge queue shows nothing by itself, so a fetch of logs passes over those runs. */
static void mark_mainline(struct fg_fetch_session *session, const char *mainline)
{
	bool has_branches = !session->source->has_builds;

	/* A job may check out its code in a way that Jenkins does not see. */
	for (size_t i = 0; i < session->runs.count; i++)
		has_branches |= *session->runs.items[i].branch && !session->runs.items[i].untrusted;
	for (size_t i = 0; i < session->runs.count; i++) {
		struct fg_ci_run *run = &session->runs.items[i];

		if (has_branches)
			fg_fetch_disambiguate_branch(run, mainline, &session->arena);
		enum fg_run_kind kind = fg_run_kind_of(mainline, run->event, run->branch);

		run->mainline =
			!run->untrusted && (kind == FG_RUN_MAINLINE ||
					    (kind == FG_RUN_QUEUE && !session->settings->logs));
	}
	mark_newest(&session->runs);
}

bool fg_fetch_fall_back_on_changes(struct fg_fetch_session *session)
{
	/* Fewer could not show a failure coming back, and the mainline may just not have run yet.
	 */
	enum { FEWEST_RUNS = 3 };
	const char *named = session->settings->branch;
	fg_ci_runs *runs = &session->runs;
	bool any = false;

	if (runs->count < FEWEST_RUNS)
		return false;
	for (size_t i = 0; i < runs->count; i++)
		if (runs->items[i].mainline &&
		    fg_fetch_hint(&session->hints, &runs->items[i], FG_HINT_WORKFLOW, "")
			    .has_reports)
			return false;
	for (size_t i = 0; i < runs->count; i++) {
		struct fg_ci_run *run = &runs->items[i];

		if (!run->mainline && !run->untrusted &&
		    (run->pull_request || run->indirect || !named || !*named))
			any = run->mainline = true;
	}
	mark_newest(runs);
	return any;
}

static bool list_admitted_workflows(struct fg_fetch_session *session, fg_time from, fg_time to)
{
	const struct fg_ci_source *source = session->source;
	fg_ci_runs all = { 0 };

	if (source->list_window)
		return fg_fetch_list_windows(session, from, to);
	bool listed = source->list_runs(source->self, from, to, &all, &session->error);

	for (size_t i = 0; i < all.count; i++)
		if (fg_fetch_admits_workflow(session->settings, &all.items[i]))
			FG_LIST_ADD(&session->arena, session->runs, all.items[i]);
	return listed;
}

bool fg_fetch_list_runs(struct fg_fetch_session *session, const char *default_branch)
{
	const struct fg_fetch_settings *settings = session->settings;
	struct window window = window_of(session);
	fg_ci_runs *runs = &session->runs;

	fg_fetch_progress(session, "listing runs");
	bool listed =
		window.from > window.to ||
		list_admitted_workflows(session, FG_MAX(window.from, 0), FG_MAX(window.to, 0)) ||
		fg_fetch_stop(session, "list the runs");

	if (filter_runs(settings, window, runs) && listed && !runs->count)
		fg_fetch_warn(session, NULL,
			      "every run came from a fork or an untrusted event; see --forks");
	FG_SORT(*runs, newest_first);
	mark_mainline(session, choose_mainline(runs, settings->branch, default_branch));
	return listed;
}
