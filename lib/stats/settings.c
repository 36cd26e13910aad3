#include "stats/settings.h"

void fg_stats_read_quarantine(struct fg_stats_settings *settings, struct fg_quarantine *list,
			      const char *path)
{
	fg_quarantine_read(list, path);
	for (uint32_t i = 0; i < fg_map_count(&list->tests); i++) {
		const struct fg_quarantine_line *line =
			fg_quarantine_first(list, fg_map_key(&list->tests, i));
		fg_time since = FG_NO_TIME;

		for (; line; line = fg_quarantine_next(list, line))
			since = FG_MAX(since, line->since);
		FG_PUSH(settings->listed_since, since);
	}
}

void fg_stats_note_ledger(struct fg_stats_settings *settings, const struct fg_ledger *ledger)
{
	for (size_t i = 0; i < ledger->entries.count; i++)
		fg_map_adds(&settings->acted_on, ledger->entries.items[i].test);
}

void fg_stats_read_ledger(struct fg_stats_settings *settings, const char *path)
{
	struct fg_ledger ledger = { 0 };

	fg_ledger_read(&ledger, path);
	fg_stats_note_ledger(settings, &ledger);
	fg_ledger_release(&ledger);
}
