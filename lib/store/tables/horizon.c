#include "store/tables/horizon.h"

#include "io/files.h"
#include "store/tables/rows.h"
#include "store/tables/store.h"

#include <stdlib.h>
#include <string.h>

#define HORIZON "pruned"
#define HORIZON_LAST_SEEN "index/pruned"

static fg_time read_time(const char *store, const char *name)
{
	char *path = fg_format("%s/%s", store, name);
	struct fg_buf text = { 0 };
	fg_time time = FG_NO_TIME;

	if (fg_exists(path)) {
		fg_read_file(path, &text);
		if (!text.length || fg_parse_time(fg_trim(text.data), &time))
			fg_die("%s: expected the time up to which the store was pruned; correct or "
			       "remove the file",
			       path);
	}
	fg_buf_release(&text);
	free(path);
	return time;
}

static void write_time(const char *store, const char *name, fg_time time)
{
	char *path = fg_format("%s/%s", store, name);
	char *text = fg_format("%s\n", fg_time_text(time).text);

	if (time == FG_NO_TIME)
		fg_store_remove(path);
	else
		fg_replace_file(path, text, strlen(text));
	free(text);
	free(path);
}

fg_time fg_store_horizon(const char *store)
{
	return read_time(store, HORIZON);
}

void fg_store_set_horizon(const char *store, fg_time horizon)
{
	write_time(store, HORIZON, horizon);
	fg_store_check_horizon(store);
}

void fg_store_forget_reports(const char *store)
{
	fg_store_remove_in(store, "index/reports");
}

void fg_store_check_horizon(const char *store)
{
	fg_time now = fg_store_horizon(store), before = read_time(store, HORIZON_LAST_SEEN);

	if (now < before)
		fg_store_forget_reports(store);
	if (now != before)
		write_time(store, HORIZON_LAST_SEEN, now);
}

uint32_t fg_run_ages_note(struct fg_run_ages *ages, const char *job, fg_time time)
{
	uint32_t run = fg_map_add(&ages->runs, job, fg_run_key_length(job));

	if (fg_time_is_wrong(time))
		time = FG_NO_TIME;
	if (run == ages->latest.count)
		FG_PUSH(ages->latest, time);
	ages->latest.items[run] = FG_MAX(ages->latest.items[run], time);
	return run;
}

bool fg_run_is_older(const struct fg_run_ages *ages, uint32_t run, fg_time horizon)
{
	return ages->latest.items[run] != FG_NO_TIME && ages->latest.items[run] < horizon;
}

void fg_run_ages_release(struct fg_run_ages *ages)
{
	fg_map_release(&ages->runs);
	free(ages->latest.items);
}
