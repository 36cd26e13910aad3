/*
 * Guesses which job uploaded each artifact of a run, because GitHub does not record that. The guess
 * goes by the names of both and by the time of the upload; see "Artifacts" in fg-fetch(1).
 */
#ifndef FG_SERVICES_GITHUB_ACTIONS_ARTIFACT_MATCH_H
#define FG_SERVICES_GITHUB_ACTIONS_ARTIFACT_MATCH_H

#include "remote/ci_run.h"

/*
 * This is the `link` of remote/ci_source.h, so it names the jobs' cells too. The rules are the
 * settings job-cell and job-artifact. An artifact that fits two cells equally well gets no job.
 */
void fg_github_match_artifacts(struct fg_ci_run *run, const fg_strings *cell_rules,
			       const fg_strings *artifact_rules, struct fg_arena *arena);

#endif
