#include "base/sha256.h"
#include "fetch/fetcher.h"
#include "io/files.h"
#include "store/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CACHE_DAYS = 7 };

void fg_fetch_progress(const struct fg_fetcher *fetcher, const char *doing)
{
	if (!fetcher->terminal)
		return;
	fputs("\033[K", stderr);
	/* The cursor goes back, so that any message overwrites the line. */
	if (doing)
		fprintf(stderr, "%s: %ld requests, %ld reports, %ld logs\r", doing,
			fetcher->github->requests, fetcher->reports, fetcher->logs);
}

void fg_fetch_say_once(struct fg_fetcher *fetcher, const char *topic, const char *format, ...)
{
	struct fg_buf text = { 0 };
	va_list args;

	if (topic && fg_map_finds(&fetcher->said, topic) != FG_NONE)
		return;
	fg_map_adds(&fetcher->said, topic ? topic : "");
	va_start(args, format);
	fg_buf_vaddf(&text, format, args);
	va_end(args);
	fg_fetch_progress(fetcher, NULL);
	fg_warn("%s", fg_buf_text(&text));
	fg_buf_release(&text);
}

bool fg_fetch_failed(struct fg_fetcher *fetcher, const char *doing)
{
	const struct fg_github_reply *reply = &fetcher->reply;

	fg_fetch_progress(fetcher, NULL);
	if (!fg_github_is_transient(reply))
		fg_github_die(reply, doing);
	if (!fetcher->trouble)
		fetcher->trouble = reply->unsent
					   ? fg_strdup(reply->problem)
					   : fg_format("cannot %s: %s", doing, reply->problem);
	return false;
}

/* Twice the reserve is left, so that the next fetch in this hour has room for what it needs. */
bool fg_fetch_can_spare(const struct fg_fetcher *fetcher)
{
	const struct fg_github *github = fetcher->github;
	bool low = github->remaining >= 0 &&
		   (double)github->remaining <= 2 * github->reserve * (double)github->quota;

	return !fetcher->trouble && !fetcher->learnt && !low &&
	       fetcher->failures_in_a_row < FG_OUTAGE &&
	       github->requests < fetcher->settings->target_requests;
}

/* Runs `work`, whose failures are left for a later fetch and do not make this one unfinished. */
static void try_optional(struct fg_fetcher *fetcher, void (*work)(struct fg_fetcher *))
{
	if (fetcher->trouble || fetcher->learnt)
		return;
	fetcher->optional = true;
	work(fetcher);
	fetcher->optional = false;
	if (fetcher->trouble && !fetcher->github->stopped) {
		fg_fetch_say_once(fetcher, NULL, "warning: %s", fetcher->trouble);
		fetcher->failures_in_a_row = FG_OUTAGE;
	}
	free(fetcher->trouble);
	fetcher->trouble = NULL;
}

static char *in_store(const struct fg_fetcher *fetcher, const char *name)
{
	return fg_format("%s/%s", fetcher->store, name);
}

/* All that decides which green reports are wanted, besides the runs themselves. */
static struct fg_sha256 plan_digest(const struct fg_fetcher *fetcher)
{
	const struct fg_fetch_settings *settings = fetcher->settings;
	const fg_strings *lists[] = { &settings->workflows,	&settings->branches,
				      &settings->events,	&settings->jobs,
				      &settings->artifacts,	&settings->cell_rules,
				      &settings->artifact_rules };
	struct fg_buf text = { 0 };

	fg_buf_addf(&text, "%ld %ld %s", settings->samples, settings->target_requests,
		    settings->branch ? settings->branch : "");
	for (size_t i = 0; i < FG_LENGTH(lists); i++)
		for (size_t j = 0; j < lists[i]->count; j++)
			fg_buf_addf(&text, "\n%zu %s", i, lists[i]->items[j]);
	for (size_t i = 0; i < fetcher->quarantine.files.count; i++)
		fg_buf_adds(&text, fetcher->quarantine.files.items[i].text);
	struct fg_sha256 digest = fg_sha256(text.data, text.length, 16);

	fg_buf_release(&text);
	return digest;
}

void fg_fetch_save_state(struct fg_fetcher *fetcher)
{
	cJSON *state = fg_json_object(), *forgiving = fg_json_set_array(state, "forgiving");
	char *path = in_store(fetcher, "github/state.json");
	struct fg_buf text = { 0 };

	for (size_t i = 0; i < fetcher->forgiving.count; i++)
		fg_json_set_text(forgiving, NULL, fetcher->forgiving.items[i]);
	if (!fetcher->news)
		fg_json_set_text(state, "finished", plan_digest(fetcher).hex);
	fg_buf_add_json(&text, state);
	fg_replace_file(path, text.data, text.length);
	fg_buf_release(&text);
	free(path);
	cJSON_Delete(state);
}

static void load_state(struct fg_fetcher *fetcher)
{
	char *path = in_store(fetcher, "github/state.json");
	struct fg_buf text = { 0 };

	if (fg_exists(path))
		fg_read_file(path, &text);
	cJSON *state = cJSON_Parse(fg_buf_text(&text));
	const cJSON *forgiving = fg_json_get(state, "forgiving");

	for (const cJSON *name = forgiving ? forgiving->child : NULL; name; name = name->next)
		fg_strings_add(&fetcher->forgiving, fg_json_string(name));
	fetcher->news = !fg_json_is(state, "finished", plan_digest(fetcher).hex);
	cJSON_Delete(state);
	fg_buf_release(&text);
	free(path);
}

/* The id outlives a rename, and tells a new repository from an old one of the same name. */
static void claim_store(const struct fg_fetcher *fetcher, struct fg_github_id id)
{
	char *path = in_store(fetcher, "github/repository");
	struct fg_buf text = { 0 };

	if (fg_exists(path)) {
		fg_read_file(path, &text);
		if (text.length && !fg_equal(fg_trim(text.data), id.text))
			fg_die("the store at %s holds another repository than %s; give --store a "
			       "folder for each",
			       fetcher->settings->store, fetcher->github->repo);
	} else {
		fg_buf_addf(&text, "%s\n", id.text);
		fg_replace_file(path, text.data, text.length);
	}
	fg_buf_release(&text);
	free(path);
}

static bool read_repository(struct fg_fetcher *fetcher)
{
	struct fg_github *github = fetcher->github;

	if (!fg_github_get(github, "", &fetcher->reply)) {
		if (fetcher->reply.http.status == 404)
			fg_die("GitHub has no repository %s that %s; check --repo, --api and "
			       "GITHUB_TOKEN",
			       github->repo, github->has_token ? "the token can see" : "is public");
		return fg_fetch_failed(fetcher, "read the repository");
	}
	struct fg_github_id id = fg_github_id(fetcher->reply.json, "id");

	if (!*id.text)
		fg_die("the reply for %s describes no repository; check --api", github->repo);
	claim_store(fetcher, id);
	fetcher->default_branch = fg_strdup(fg_json_text(fetcher->reply.json, "default_branch"));
	fetcher->web_url = fg_strdup(fg_json_text(fetcher->reply.json, "html_url"));
	return true;
}

static bool copy_our_state(struct fg_fetcher *fetcher, struct fg_github_repo *repo)
{
	struct fg_tracker tracker = fg_github_tracker(repo);
	struct fg_code_host host = fg_github_code_host(repo);
	struct fg_remote_error error = { 0 };
	fg_tickets tickets = { 0 };
	const char *failed = NULL;

	if (!tracker.list(tracker.self, &tickets, &error))
		failed = "list the tickets";
	else if (!fg_branch_list_read(&fetcher->quarantine, &host, fetcher->settings->base,
				      fetcher->default_branch, &error))
		failed = "read the quarantine list";
	if (!failed) {
		char *tickets_path = in_store(fetcher, "tickets.jsonl");
		char *list_path = in_store(fetcher, "quarantine");

		fg_tickets_save(&tickets, tickets_path);
		fg_branch_list_save(&fetcher->quarantine, list_path);
		free(tickets_path);
		free(list_path);
	} else if (!fg_remote_is_transient(&error)) {
		fg_die("cannot %s: %s", failed, error.message);
	} else {
		fetcher->trouble = error.failure == FG_REMOTE_UNSENT
					   ? fg_strdup(error.message)
					   : fg_format("cannot %s: %s", failed, error.message);
	}
	fg_tickets_release(&tickets);
	fg_remote_error_release(&error);
	return !failed;
}

static bool read_lists(struct fg_fetcher *fetcher, struct fg_github_repo *repo)
{
	char *cache = in_store(fetcher, "github/cache");

	/* The URLs that list runs hold dates, so their pages go out of use. */
	fg_fetch_remove_old(fetcher, "github/cache", CACHE_DAYS, &(struct fg_map){ 0 });
	fetcher->github->cache = cache;
	bool ok = read_repository(fetcher) && copy_our_state(fetcher, repo) &&
		  fg_fetch_list_runs(fetcher);

	fetcher->github->cache = NULL;
	free(cache);
	return ok;
}

static void copy_history(struct fg_fetcher *fetcher)
{
	do {
		fetcher->learnt = false;
		fg_fetch_needs(fetcher);
		if (!fetcher->learnt && fetcher->news && !fetcher->trouble)
			fg_fetch_samples(fetcher);
		if (fetcher->news)
			try_optional(fetcher, fg_fetch_extras);
		try_optional(fetcher, fg_fetch_screens);
		if (fetcher->news)
			try_optional(fetcher, fg_fetch_for_releases);
	} while (fetcher->learnt);
	fetcher->news &= fetcher->trouble || fetcher->put_off ||
			 fetcher->failures_in_a_row >= FG_OUTAGE ||
			 fg_map_count(&fetcher->skipped_files);
	fg_fetch_save_state(fetcher);
}

static void copy_runs(struct fg_fetcher *fetcher)
{
	/* Only from here: the lists before are nearly free, and may show that nothing is new. */
	fetcher->github->reserve = fetcher->settings->reserve;
	load_state(fetcher);
	fg_fetch_read_stored(fetcher);
	for (size_t i = 0; i < fetcher->runs.count; i++)
		fg_fetch_load_run(fetcher, &fetcher->runs.items[i]);
	if (fetcher->settings->logs)
		fg_fetch_logs(fetcher);
	else
		copy_history(fetcher);
	if (!fetcher->settings->reprint)
		fg_fetch_prune(fetcher);
}

static int conclude(struct fg_fetcher *fetcher)
{
	size_t left = 0;

	for (size_t i = 0; i < fetcher->runs.count; i++)
		left += !fetcher->runs.items[i].settled;
	fg_fetch_progress(fetcher, NULL);
	if (fetcher->terminal)
		fg_warn("%zu runs; copied %ld reports and %ld logs in %ld requests",
			fetcher->runs.count, fetcher->reports, fetcher->logs,
			fetcher->github->requests);
	if (fetcher->trouble && left)
		fg_warn("stopped with %zu of %zu runs left: %s; the work is saved, so run it again",
			left, fetcher->runs.count, fetcher->trouble);
	else if (fetcher->trouble)
		fg_warn("stopped: %s; the work is saved, so run it again", fetcher->trouble);
	else if (fetcher->put_off)
		fg_warn("%ld download%s failed; the rest is saved, so run it again",
			fetcher->put_off, fg_plural(fetcher->put_off));
	else if (!fetcher->runs.count)
		fg_warn("found no finished run; check --days, --since and the --only filters");
	return fetcher->trouble || fetcher->put_off ? FG_EXIT_AGAIN : FG_EXIT_OK;
}

static void release(struct fg_fetcher *fetcher)
{
	for (size_t i = 0; i < fetcher->runs.count; i++)
		fg_ci_release(&fetcher->runs.items[i]);
	free(fetcher->runs.items);
	free(fetcher->lessons.items);
	free(fetcher->store);
	free(fetcher->default_branch);
	free(fetcher->web_url);
	fg_map_release(&fetcher->skipped_files);
	free(fetcher->trouble);
	fg_map_release(&fetcher->stored);
	fg_map_release(&fetcher->subjects);
	fg_map_release(&fetcher->said);
	fg_map_release(&fetcher->put_off_files);
	fg_map_release(&fetcher->shelf_runs);
	fg_record_list_release(&fetcher->shelf);
	fg_strings_release(&fetcher->forgiving);
	fg_branch_list_release(&fetcher->quarantine);
	fg_github_reply_release(&fetcher->reply);
}

int fg_fetch(const struct fg_fetch_settings *settings, struct fg_github *github,
	     struct fg_github_repo *repo)
{
	struct fg_fetcher fetcher = { .settings = settings,
				      .github = github,
				      .terminal = isatty(STDERR_FILENO) };

	fg_store_make(settings->store);
	fg_store_lock(settings->store, settings->lock_wait);
	fetcher.store = realpath(settings->store, NULL);
	if (!fetcher.store)
		fg_die_errno("cannot find %s", settings->store);
	if (read_lists(&fetcher, repo))
		copy_runs(&fetcher);
	fg_fetch_progress(&fetcher, NULL);
	if (settings->logs)
		fg_fetch_print_logs(&fetcher);
	else
		fg_fetch_print_manifest(&fetcher);

	int status = conclude(&fetcher);

	release(&fetcher);
	return status;
}
