/* What fg-stats is told besides the history. The sweeps of a backtest are told the same. */
#ifndef FG_STATS_SETTINGS_H
#define FG_STATS_SETTINGS_H

#include "quarantine/list.h"
#include "stats/analysis.h"
#include "tickets/ledger.h"

/* clang-format off */
#define FG_STATS_HISTORY_DEFAULTS \
	{ .window = { .as_of = FG_NO_TIME, .days = 90, .recent_days = 14 }, .infer_passes = true }
/* clang-format on */

/* Rows of an option table. */
#define FG_STATS_SETTINGS(history, priors)                                                         \
	FG_SETTING(COUNT, "days", &(history)->window.days, "N", "the window; 0 is all history"),   \
		FG_SETTING(TEXT, "branch", &(history)->window.branch, "NAME",                      \
			   "the mainlines, as in main,release/*; by default main or master"),      \
		FG_SETTING(COUNT, "recent-days", &(history)->window.recent_days, "N",              \
			   "how long a rise in a rate counts as a regression"),                    \
		FG_SETTING(SHARE, "rise-rate", &(priors)->rise_rate, "SHARE",                      \
			   "a sharp rise reaches this failure rate"),                              \
		FG_SETTING(COUNT, "rise-factor", &(priors)->rise_factor, "N",                      \
			   "a sharp rise multiplies the old rate by this"),                        \
		FG_SETTING(COUNT, "incident-size", &(priors)->incident_size, "N",                  \
			   "so many tests failing together are an incident; 0 is never"),          \
		FG_SETTING(FLAG, "infer-passes", &(history)->infer_passes, NULL,                   \
			   "a green job with no report passed its cell's usual tests"),            \
		FG_SETTING(TEXT, "run-url", &(history)->run_url, "PATTERN",                        \
			   "link to runs, such as https://ci.example.com/{workflow}/{run}")

/* Reads the list that `quarantined` points into, and fills `listed_since`. */
void fg_stats_read_quarantine(struct fg_stats_settings *settings, struct fg_quarantine *list,
			      const char *path);

/* Both fill `acted_on`. */
void fg_stats_note_ledger(struct fg_stats_settings *settings, const struct fg_ledger *ledger);
void fg_stats_read_ledger(struct fg_stats_settings *settings, const char *path);

#endif
