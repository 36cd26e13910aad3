#include "store/renames.h"

void fg_renames_note(struct fg_renames *renames, const char *job, const struct fg_table *row)
{
	const struct fg_field *old = &row->values[FG_COL_REPORTED_AS];

	if (!old->length)
		return;
	fg_map_adds(&renames->ids_in_use, row->values[FG_COL_TEST].text);
	fg_pairs_add(&renames->replaced,
		     (struct fg_pair){ fg_map_adds(&renames->jobs, job),
				       fg_map_add(&renames->old_ids, old->text, old->length) });
}

static bool stays(void *context, const char *job, const struct fg_table *row)
{
	const struct fg_renames *renames = context;
	const char *test = row->values[FG_COL_TEST].text;
	uint32_t id = fg_map_finds(&renames->old_ids, test);

	return id == FG_NONE || fg_map_finds(&renames->ids_in_use, test) != FG_NONE ||
	       !fg_pairs_have(&renames->replaced,
			      (struct fg_pair){ fg_map_finds(&renames->jobs, job), id });
}

static bool has_replaced_row(struct fg_renames *renames, const char *segment)
{
	struct fg_row_speller speller = { 0 };
	struct fg_table row;
	bool found = false;

	fg_table_open(&row, segment, fg_observation_columns);
	while (!found && fg_table_next(&row))
		found = !stays(renames, fg_row_spell_job(&speller, &row)->key, &row);
	fg_table_close(&row);
	fg_row_speller_release(&speller);
	return found;
}

void fg_renames_apply(struct fg_renames *renames, struct fg_segments *segments, size_t count)
{
	for (size_t i = 0; renames->replaced.count && i < count; i++) {
		const struct fg_segment *segment = &segments->live.items[i];

		if (fg_segment_has_any(segments, segment, &renames->jobs) &&
		    has_replaced_row(renames, segment->path)) {
			fg_segments_filter(segments, stays, renames);
			fg_segments_tidy(segments);
			break;
		}
	}
	fg_map_release(&renames->jobs);
	fg_map_release(&renames->old_ids);
	fg_map_release(&renames->ids_in_use);
	fg_pairs_release(&renames->replaced);
}
