/*
 * Lists runs window by window, for a source on which listing them all each time would cost too
 * much. What has been listed is kept (fetch/context/listing.h), so a fetch that stops loses
 * nothing.
 *
 * But a window can change after it was listed: a run ends, a re-run keeps its old place, or the
 * service's search index was behind. So a fetch has to list the windows that are new, that reach up
 * to the newest run, or that are overdue. It then lists some of the others again, in turn.
 */
#include "fetch/steps/steps.h"

#include "base/sha256.h"
#include "fetch/context/listing.h"

#include <limits.h>
#include <stdlib.h>

enum {
	/* In runs. A window is the most work that can be lost, and its last page is part empty. */
	USUAL_WINDOW = 300,
	LARGEST_WINDOW = 400,

	/* A fetch may list one run in SHARE, or LEAST_BUDGET runs if that is more. */
	SHARE = 8,
	LEAST_BUDGET = 600,
	WINDOW_OVERHEAD = 50, /* the average waste in a last page */

	/* A window is overdue after so many days: if its runs may change, or else just once. */
	CHANGING_DAYS = 7,
	CONFIRMING_DAYS = 30,

	HOT_DAYS = 3,		   /* most re-runs are made soon */
	SETTLE_SECONDS = 6 * 3600, /* most runs have ended by then */
	KEPT_DAYS = 90,		   /* one fetch with a smaller --days does not discard the rest */
};

struct lister {
	struct fg_fetch_session *session;
	struct fg_listing listing;
	fg_time now, newest; /* `newest` is as in a window */
};

static struct fg_listed_window new_window(fg_time from, fg_time to)
{
	return (struct fg_listed_window){ .from = from,
					  .to = to,
					  .first_listed = FG_NO_TIME,
					  .listed = FG_NO_TIME,
					  .newest = FG_NO_TIME };
}

static void replace_windows(struct lister *lister, fg_listed_windows windows)
{
	free(lister->listing.windows.items);
	lister->listing.windows = windows;
}

static void fill_gaps(struct lister *lister, fg_time from, fg_time to)
{
	fg_listed_windows filled = { 0 };

	for (size_t i = 0; i < lister->listing.windows.count; i++) {
		struct fg_listed_window window = lister->listing.windows.items[i];

		/* The clock was wrong, then or now, so its times prove nothing. */
		if (window.listed > lister->now + FG_DAY)
			continue;
		if (FG_MAX(from, window.to + 1) <= to)
			FG_PUSH(filled, new_window(FG_MAX(from, window.to + 1), to));
		FG_PUSH(filled, window);
		to = FG_MIN(to, window.from - 1);
		lister->newest = FG_MAX(lister->newest, window.newest);
	}
	if (from <= to)
		FG_PUSH(filled, new_window(from, to));
	replace_windows(lister, filled);
}

/* Whether its runs may have changed since it was listed. */
static bool may_change(const struct lister *lister, const struct fg_listed_window *window)
{
	return window->unfinished ||
	       window->listed <= window->to + (lister->session->source->rerun_days + 1) * FG_DAY;
}

/* Two listings that are days apart will not both have met an index that was behind. */
static bool is_final(const struct lister *lister, const struct fg_listed_window *window)
{
	return !may_change(lister, window) &&
	       window->listed >= window->first_listed + CHANGING_DAYS * FG_DAY;
}

/*
 * The newest run shows how far the service's index had come, as the clock cannot. So an index that
 * is days behind leaves those days open, and no gap forms behind later runs.
 */
static bool is_required(const struct lister *lister, const struct fg_listed_window *window)
{
	if (window->listed == FG_NO_TIME || window->to + SETTLE_SECONDS > window->newest)
		return true;
	long days = may_change(lister, window) ? CHANGING_DAYS : CONFIRMING_DAYS;

	return !is_final(lister, window) && lister->now >= window->listed + days * FG_DAY;
}

/* It grows with each fetch, so every window has its turn, however often fetches come. */
static long urgency(const struct lister *lister, const struct fg_listed_window *window)
{
	if (is_final(lister, window))
		return 0;
	bool hot = window->unfinished || window->to + HOT_DAYS * FG_DAY > window->listed;

	return (window->waited + 1) * (hot ? 12 : may_change(lister, window) ? 4 : 1);
}

static bool overlaps(const struct fg_listed_window *window, fg_time from, fg_time to)
{
	return window->from <= to && window->to >= from;
}

static struct fg_listed_window *most_urgent(const struct lister *lister, fg_time from, fg_time to)
{
	struct fg_listed_window *best = NULL;

	for (size_t i = 0; i < lister->listing.windows.count; i++) {
		struct fg_listed_window *window = &lister->listing.windows.items[i];

		if (!window->chosen && overlaps(window, from, to) &&
		    urgency(lister, window) > (best ? urgency(lister, best) : 0))
			best = window;
	}
	return best;
}

static void choose_windows(struct lister *lister, fg_time from, fg_time to)
{
	const struct fg_fetch_session *session = lister->session;
	const fg_listed_windows *windows = &lister->listing.windows;
	struct fg_listed_window *window;
	long total = 0, spent = 0;

	for (size_t i = 0; i < windows->count; i++) {
		window = &windows->items[i];
		if (!overlaps(window, from, to))
			continue;
		total += window->total;
		window->chosen = is_required(lister, window);
		spent += window->chosen && window->total ? window->total + WINDOW_OVERHEAD : 0;
	}
	/* After a fetch that stopped, the requests go to what it left undone. */
	if (session->state.stopped || !fg_fetch_can_spare_request(session))
		return;
	for (bool first = true; (window = most_urgent(lister, from, to)); first = false) {
		spent += window->total + WINDOW_OVERHEAD;
		if (!first && spent > FG_MAX(total / SHARE, LEAST_BUDGET))
			break;
		window->chosen = true;
	}
	for (size_t i = 0; i < windows->count; i++)
		windows->items[i].waited++;
}

/* Or each day would add a window, and each of those would cost a request. */
static void join_small_windows(struct lister *lister)
{
	fg_listed_windows joined = { 0 };

	for (size_t i = 0; i < lister->listing.windows.count; i++) {
		struct fg_listed_window older = lister->listing.windows.items[i];
		struct fg_listed_window *newer = i ? &joined.items[joined.count - 1] : NULL;

		if (!newer || !newer->chosen || !older.chosen || older.to + 1 != newer->from ||
		    (newer->total && older.total && newer->total + older.total > USUAL_WINDOW)) {
			FG_PUSH(joined, older);
			continue;
		}
		newer->from = older.from;
		newer->total += older.total;
		newer->unfinished |= older.unfinished;
		newer->newest = FG_MIN(newer->newest, older.newest);
		newer->listed = FG_MIN(newer->listed, older.listed);
		newer->first_listed = FG_MAX(newer->first_listed, older.first_listed);
	}
	replace_windows(lister, joined);
}

/* The parts are equal in time, except that the newest also has whatever lies in the future. */
static void split_window(struct lister *lister, size_t place, long total)
{
	const fg_listed_windows *windows = &lister->listing.windows;
	struct fg_listed_window whole = windows->items[place], part = whole;
	fg_time end = lister->now > whole.from ? FG_MIN(whole.to, lister->now) : whole.to;
	fg_time span = end - whole.from + 1;
	/* A count may be wrong, and the parts of one that is too low are simply split again. */
	long parts = FG_MIN(span, (FG_MIN(total, 16L * USUAL_WINDOW) - 1) / USUAL_WINDOW + 1);
	fg_listed_windows split = { 0 };

	part.total = FG_MIN(total / parts, LARGEST_WINDOW);
	for (size_t i = 0; i < windows->count; i++) {
		if (i != place)
			FG_PUSH(split, windows->items[i]);
		for (long n = parts - 1; i == place && n >= 0; n--) {
			part.from = whole.from + span * n / parts;
			FG_PUSH(split, part);
			part.to = part.from - 1;
		}
	}
	replace_windows(lister, split);
}

/* A run that is no longer listed is kept, since an index may lose it for a while. */
static void take_runs(struct lister *lister, struct fg_listed_window *window, fg_ci_runs runs)
{
	window->unfinished = false;
	for (const struct fg_ci_run *run = runs.items; run && run < runs.items + runs.count;
	     run++) {
		if (run->created == FG_NO_TIME)
			continue;
		lister->newest = FG_MAX(lister->newest, FG_MIN(run->created, lister->now));
		if (fg_fetch_admits_workflow(lister->session->settings, run)) {
			window->unfinished |= !*run->conclusion;
			fg_listing_add(&lister->listing, run);
		}
	}
	if (window->listed == FG_NO_TIME)
		window->first_listed = lister->now;
	window->listed = lister->now;
	window->newest = lister->newest;
	window->waited = 0;
	window->chosen = false;
}

/* Lists the window, or splits it if it has too many runs. */
static bool list_window(struct lister *lister, size_t place)
{
	struct fg_fetch_session *session = lister->session;
	struct fg_listed_window *window = &lister->listing.windows.items[place];
	struct fg_ci_window query = { .from = window->from,
				      .to = window->to,
				      .limit =
					      window->from < window->to ? LARGEST_WINDOW : LONG_MAX,
				      .workflows = &session->settings->workflows };
	fg_ci_runs runs = { 0 };

	fg_fetch_progress(session, "listing runs");
	if (!session->source->list_window(session->source->self, &query, &runs, &session->error))
		return false;
	if (query.total > query.limit) {
		split_window(lister, place, query.total);
	} else {
		window->total = query.total;
		take_runs(lister, window, runs);
	}
	return true;
}

static bool list_chosen(struct lister *lister, bool only_new)
{
	const fg_listed_windows *windows = &lister->listing.windows;

	for (size_t i = 0; i < windows->count; i++)
		while (windows->items[i].chosen &&
		       (!only_new || windows->items[i].listed == FG_NO_TIME))
			if (!list_window(lister, i))
				return false;
	return true;
}

/* Runs hold the project's name in their links, and only those of the wanted workflows are kept. */
static struct fg_sha256 key_of(const struct fg_fetch_session *session)
{
	const fg_strings *workflows = &session->settings->workflows;
	struct fg_buf text = { 0 };

	fg_buf_adds(&text, session->source->project);
	for (size_t i = 0; i < workflows->count; i++)
		fg_buf_addf(&text, "\n%s", workflows->items[i]);
	struct fg_sha256 key = fg_sha256(fg_buf_text(&text), text.length, 16);

	fg_buf_release(&text);
	return key;
}

bool fg_fetch_list_windows(struct fg_fetch_session *session, fg_time from, fg_time to)
{
	struct lister lister = { .session = session, .now = fg_time_now(), .newest = FG_NO_TIME };
	struct fg_listing *listing = &lister.listing;
	struct fg_sha256 key = key_of(session);
	fg_time oldest = FG_MIN(from, (lister.now / FG_DAY - KEPT_DAYS) * FG_DAY);

	fg_listing_load(listing, session->store, key.hex, oldest, &session->arena);
	fill_gaps(&lister, from, to);
	choose_windows(&lister, from, to);
	join_small_windows(&lister);
	/* New windows go first, so that a fetch with few requests to spend still gets further. */
	bool listed = list_chosen(&lister, true) && list_chosen(&lister, false);

	fg_listing_save(listing, session->store, key.hex);
	for (size_t i = 0; i < listing->runs.count; i++)
		if (*listing->runs.items[i].conclusion)
			FG_LIST_ADD(&session->arena, session->runs, listing->runs.items[i]);
	fg_listing_release(listing);
	return listed;
}
