#include "store/tables/cutoff.h"

#include "store/segments/rows.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

static fg_time read_time(const char *store, const char *name)
{
	struct fg_buf text = { 0 };
	fg_time time = FG_NO_TIME;

	if (fg_store_read(store, name, &text) &&
	    (!text.length || fg_parse_time(fg_trim(text.data), &time)))
		fg_die("%s/%s: expected the time up to which the store was pruned; correct or "
		       "remove the file",
		       store, name);
	fg_buf_release(&text);
	return time;
}

static void write_time(const char *store, const char *name, fg_time time)
{
	char *text = fg_format("%s\n", fg_time_text(time).text);

	if (time == FG_NO_TIME)
		fg_store_remove_in(store, name);
	else
		fg_store_write(store, name, text, strlen(text));
	free(text);
}

fg_time fg_cutoff_read(const char *store)
{
	return read_time(store, FG_STORE_CUTOFF);
}

void fg_cutoff_write(const char *store, fg_time cutoff)
{
	write_time(store, FG_STORE_CUTOFF, cutoff);
	fg_cutoff_check_known_reports(store);
}

void fg_cutoff_check_known_reports(const char *store)
{
	fg_time now = fg_cutoff_read(store), before = read_time(store, FG_STORE_CUTOFF_SEEN);

	if (now < before)
		fg_store_remove_in(store, FG_STORE_KNOWN_REPORTS);
	if (now != before)
		write_time(store, FG_STORE_CUTOFF_SEEN, now);
}

uint32_t fg_run_ages_add(struct fg_run_ages *ages, const char *job, fg_time time)
{
	uint32_t run = fg_map_add(&ages->runs, job, fg_run_key_length(job));

	if (fg_time_is_wrong(time))
		time = FG_NO_TIME;
	if (run == ages->latest.count)
		FG_PUSH(ages->latest, time);
	ages->latest.items[run] = FG_MAX(ages->latest.items[run], time);
	return run;
}

bool fg_run_is_older(const struct fg_run_ages *ages, uint32_t run, fg_time cutoff)
{
	return ages->latest.items[run] != FG_NO_TIME && ages->latest.items[run] < cutoff;
}

void fg_run_ages_release(struct fg_run_ages *ages)
{
	fg_map_release(&ages->runs);
	free(ages->latest.items);
}
