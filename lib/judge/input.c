#include "judge/input.h"

#include "io/files.h"
#include "store/layout.h"
#include "store/store.h"

#include <stdlib.h>

/* Whether the run that is to be judged has a red job, or may have one that only a log shows. */
static bool needs_logs(const struct fg_history *history, const struct fg_judge_input *input)
{
	bool listed = false;

	for (size_t i = 0; input->logs && input->run && i < history->jobs.count; i++) {
		const struct fg_job *job = &history->jobs.items[i];

		if (!job->listed || !fg_equal(job->text[FG_COL_RUN], input->run))
			continue;
		if (job->conclusion == FG_JOB_RED)
			return true;
		listed = true;
	}
	return input->logs && (*input->logs || !listed);
}

/* A log is judged by the earlier jobs, so this adds the manifests that the baseline covers. */
static void read_logs(struct fg_history *history, struct fg_judge_logs *logs,
		      const struct fg_judge_input *input, const struct fg_store_reader *manifests,
		      const struct fg_baseline *baseline)
{
	char *stored = input->store ? fg_store_path(input->store, FG_STORE_LOGS) : NULL;
	bool has_stored = stored && fg_exists(stored);

	for (size_t i = 0; stored && (has_stored || *input->logs) && i < manifests->live.count; i++)
		if (baseline && fg_baseline_covers(baseline, &manifests->live.items[i]))
			fg_history_read_manifest(history, manifests->live.items[i].path);
	if (has_stored)
		fg_judge_logs_read(logs, history, stored, false);
	for (const char *const *path = input->logs; *path; path++)
		fg_judge_logs_read(logs, history, *path, true);
	free(stored);
}

void fg_judge_read(struct fg_history *history, struct fg_judge_logs *logs,
		   const struct fg_judge_input *input, const struct fg_store_reader *tables,
		   const struct fg_baseline *baseline, const char *mainlines)
{
	*history = (struct fg_history){ .window = { .as_of = FG_NO_TIME, .branch = mainlines },
					.run_url = input->run_url,
					.fork_run = input->run,
					.infer_passes = !input->no_inferred_passes };
	for (int table = 0; table < FG_TABLES; table++) {
		void (*read)(struct fg_history *, const char *) =
			table == FG_MANIFESTS ? fg_history_read_manifest : fg_history_read;
		const char *const *path = table == FG_MANIFESTS ? input->manifests : input->files;
		const fg_segment_list *segments = &tables[table].live;

		for (size_t i = 0; i < segments->count; i++)
			if (!baseline || !fg_baseline_covers(baseline, &segments->items[i]))
				read(history, segments->items[i].path);
		for (; path && *path; path++)
			read(history, *path);
	}
	if (needs_logs(history, input))
		read_logs(history, logs, input, &tables[FG_MANIFESTS], baseline);
	fg_history_arrange(history);
	fg_judge_logs_link(logs, history);
}
