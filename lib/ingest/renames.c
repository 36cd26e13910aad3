#include "ingest/renames.h"

void fg_renames_add(struct fg_renames *renames, const char *job, const struct fg_table *row)
{
	const struct fg_field *old = &row->values[FG_COL_REPORTED_AS];

	if (!old->length)
		return;
	fg_map_adds(&renames->ids_in_use, row->values[FG_COL_TEST].text);
	fg_pair_set_add(&renames->replaced,
			(struct fg_pair){ fg_map_adds(&renames->jobs, job),
					  fg_map_add(&renames->old_ids, old->text, old->length) });
}

bool fg_renames_affect_job(const struct fg_renames *renames, const char *job)
{
	return fg_map_finds(&renames->jobs, job) != FG_NONE;
}

bool fg_renames_replace(const struct fg_renames *renames, const char *job,
			const struct fg_table *row)
{
	const char *test = row->values[FG_COL_TEST].text;
	uint32_t id = fg_map_finds(&renames->old_ids, test);

	return id != FG_NONE && fg_map_finds(&renames->ids_in_use, test) == FG_NONE &&
	       fg_pair_set_has(&renames->replaced,
			       (struct fg_pair){ fg_map_finds(&renames->jobs, job), id });
}

void fg_renames_release(struct fg_renames *renames)
{
	fg_map_release(&renames->jobs);
	fg_map_release(&renames->old_ids);
	fg_map_release(&renames->ids_in_use);
	fg_pair_set_release(&renames->replaced);
}
