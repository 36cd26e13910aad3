/* The file is a header, the names of jobs, the earlier runs and the pack, all under zstd. */
#include "stats/history/recent.h"

#include "io/files.h"
#include "io/zstd.h"
#include "stats/history/pack_bytes.h"

#include <stdlib.h>

/* Raise the number with any change to the bytes before the pack. */
#define FORMAT "FlakeGuard's recent history 2"

static void note_earlier_run(struct fg_recent *recent, struct fg_map *keys,
			     const struct fg_job *job)
{
	const char *const key[] = { job->text[FG_COL_WORKFLOW], job->text[FG_COL_BRANCH],
				    job->text[FG_COL_EVENT] };
	uint32_t number = fg_map_add(keys, (const void *)key, sizeof(key));

	if (number >= recent->earlier.count)
		FG_PUSH(recent->earlier, (struct fg_earlier_runs){ key[0], key[1], key[2],
								   job->text[FG_COL_RUN], 0 });
	struct fg_earlier_runs *runs = &recent->earlier.items[number];

	runs->count++;
	if (fg_natural_compare(job->text[FG_COL_RUN], runs->last_id) > 0)
		runs->last_id = job->text[FG_COL_RUN];
}

/*
 * Returns which jobs are kept, and notes the rest. An old run with a recent job is kept whole,
 * since that job may be the newest, and so end the window.
 */
static bool *choose_jobs(struct fg_recent *recent, const struct fg_history *ordered)
{
	bool *kept_runs = fg_alloc(ordered->runs.count, sizeof(bool));
	bool *kept = fg_alloc(ordered->jobs.count, sizeof(bool));
	const struct fg_job *jobs = ordered->jobs.items;
	struct fg_map keys = { 0 };
	fg_time start = FG_NO_TIME;

	for (size_t i = 0; i < ordered->jobs.count; i++)
		recent->end = FG_MAX(recent->end, jobs[i].time);
	if (ordered->timed && ordered->window.days && ordered->window.days < recent->end / FG_DAY)
		start = recent->end - (ordered->window.days + FG_RECENT_MARGIN_DAYS) * FG_DAY;
	for (size_t i = 0; i < ordered->jobs.count; i++)
		kept_runs[jobs[i].run] |= start == FG_NO_TIME || jobs[i].time > start ||
					  ordered->runs.items[jobs[i].run].time > start;
	for (size_t i = 0; i < ordered->jobs.count; i++) {
		kept[i] = kept_runs[jobs[i].run];
		recent->lacks_undated |= !kept[i] && jobs[i].time == FG_NO_TIME;
	}
	for (size_t run = 0; run < ordered->runs.count; run++)
		if (!kept_runs[run])
			note_earlier_run(recent, &keys, ordered->runs.items[run].first);
	recent->start = recent->earlier.count ? start : FG_NO_TIME;
	fg_map_release(&keys);
	free(kept_runs);
	return kept;
}

static void put_header(struct fg_buf *out, const struct fg_recent *recent,
		       const struct fg_map *job_names)
{
	fg_pack_put_text(out, FORMAT);
	fg_pack_put_number(out, FG_PACK_FORMAT);
	fg_pack_put_text(out, FG_VERSION);
	fg_pack_put_number(out, recent->start);
	fg_pack_put_number(out, recent->end);
	fg_pack_put_number(out, recent->lacks_undated);
	fg_pack_put_number(out, fg_map_count(job_names));
	for (uint32_t i = 0; i < fg_map_count(job_names); i++)
		fg_pack_put_text(out, fg_map_key(job_names, i));
	fg_pack_put_number(out, (int64_t)recent->earlier.count);
	for (size_t i = 0; i < recent->earlier.count; i++) {
		const struct fg_earlier_runs *runs = &recent->earlier.items[i];

		fg_pack_put_text(out, runs->workflow);
		fg_pack_put_text(out, runs->branch);
		fg_pack_put_text(out, runs->event);
		fg_pack_put_text(out, runs->last_id);
		fg_pack_put_number(out, runs->count);
	}
}

void fg_recent_write(const struct fg_history *history, const char *path)
{
	if (history->later_rows)
		return;
	/* The runs are found on a copy of the jobs, since the caller has yet to add manifests. */
	struct fg_history ordered = *history;
	struct fg_recent recent = { .end = FG_NO_TIME };
	struct fg_buf bytes = { 0 }, file = { 0 };

	ordered.jobs.items = fg_alloc(history->jobs.count, sizeof(struct fg_job));
	for (size_t i = 0; i < history->jobs.count; i++)
		ordered.jobs.items[i] = history->jobs.items[i];
	fg_history_order_runs(&ordered);
	bool *kept = choose_jobs(&recent, &ordered);

	put_header(&bytes, &recent, &history->job_names);
	fg_history_pack_jobs(&bytes, &ordered, kept);
	fg_zstd_compress(&file, &bytes);
	fg_replace_file(path, file.data, file.length);
	fg_buf_release(&file);
	fg_buf_release(&bytes);
	fg_recent_release(&recent);
	free(kept);
	free(ordered.jobs.items);
	free(ordered.runs.items);
	free(ordered.ranked_jobs.items);
}

bool fg_recent_parse(struct fg_recent *recent, const struct fg_buf *file)
{
	*recent =
		(struct fg_recent){ .bytes = fg_zstd_decompress(fg_buf_text(file), file->length) };
	const char *bytes = fg_buf_text(&recent->bytes);

	if (recent->bytes.length <= sizeof(FORMAT) || !fg_equal(bytes, FORMAT))
		return false;
	struct fg_pack_cursor in = { bytes + sizeof(FORMAT), bytes + recent->bytes.length };

	if (fg_pack_get_number(&in) != FG_PACK_FORMAT)
		return false;
	recent->same_version = fg_equal(fg_pack_get_text(&in), FG_VERSION);
	recent->start = fg_pack_get_number(&in);
	recent->end = fg_pack_get_number(&in);
	recent->lacks_undated = fg_pack_get_number(&in);
	for (uint32_t left = fg_pack_get_below(&in, FG_NONE); left; left--)
		FG_PUSH(recent->job_names, fg_pack_get_text(&in));
	for (uint32_t left = fg_pack_get_below(&in, FG_NONE); left; left--) {
		struct fg_earlier_runs runs = { .workflow = fg_pack_get_text(&in) };

		runs.branch = fg_pack_get_text(&in);
		runs.event = fg_pack_get_text(&in);
		runs.last_id = fg_pack_get_text(&in);
		runs.count = fg_pack_get_below(&in, FG_NONE);
		FG_PUSH(recent->earlier, runs);
	}
	fg_buf_add(&recent->pack, in.at, (size_t)(in.end - in.at));
	return true;
}

void fg_recent_release(struct fg_recent *recent)
{
	fg_buf_release(&recent->bytes);
	fg_buf_release(&recent->pack);
	free((void *)recent->job_names.items);
	free(recent->earlier.items);
}

bool fg_recent_is_long_enough(const struct fg_recent *recent, const struct fg_history *history)
{
	const struct fg_window *window = &history->window;
	fg_time end = window->as_of == FG_NO_TIME ? recent->end : window->as_of;

	return recent->start == FG_NO_TIME ||
	       (window->days &&
		(end - recent->start) / FG_DAY - history->margin_days >= window->days);
}

bool fg_recent_is_exact(const struct fg_recent *recent, const struct fg_history *history)
{
	return recent->same_version && fg_recent_is_long_enough(recent, history) &&
	       fg_pack_is_current(history, &recent->pack);
}

static void remove_later_jobs(struct fg_buf *pack, const struct fg_history *history)
{
	struct fg_history all = { .window.as_of = FG_NO_TIME };

	fg_history_add_pack(&all, pack);
	bool *kept = fg_alloc(all.jobs.count, sizeof(*kept));

	for (size_t i = 0; i < all.jobs.count; i++)
		kept[i] = !fg_history_is_after_as_of(history, all.jobs.items[i].time) &&
			  !fg_history_is_wrong_clock(history, all.jobs.items[i].time);
	fg_history_pack_jobs(pack, &all, kept);
	fg_history_release(&all);
	free(kept);
}

void fg_recent_add(struct fg_recent *recent, struct fg_history *history)
{
	for (size_t i = 0; i < recent->job_names.count; i++)
		fg_map_adds(&history->job_names, recent->job_names.items[i]);
	for (size_t i = 0; i < recent->earlier.count; i++) {
		const struct fg_earlier_runs *runs = &recent->earlier.items[i];

		for (long k = 0; k < runs->count; k++)
			fg_mainline_vote_add(&history->vote, runs->event, runs->branch);
	}
	if (!fg_pack_is_current(history, &recent->pack))
		remove_later_jobs(&recent->pack, history);
	fg_history_add_pack(history, &recent->pack);
}

bool fg_recent_has_late_job(const struct fg_recent *recent, const struct fg_history *history,
			    size_t first)
{
	for (size_t i = first; i < history->jobs.count && recent->earlier.count; i++) {
		const struct fg_job *job = &history->jobs.items[i];

		if (job->time == FG_NO_TIME || recent->lacks_undated)
			return true;
		for (size_t k = 0; k < recent->earlier.count; k++) {
			const struct fg_earlier_runs *runs = &recent->earlier.items[k];

			if (fg_equal(runs->branch, job->text[FG_COL_BRANCH]) &&
			    fg_equal(runs->workflow, job->text[FG_COL_WORKFLOW]) &&
			    fg_natural_compare(job->text[FG_COL_RUN], runs->last_id) <= 0)
				return true;
		}
	}
	return false;
}
