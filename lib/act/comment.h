/*
 * fg-act --comment: keeps one comment on a pull request in line with fg-judge's calls, and on
 * request runs its failed jobs again. It keeps no state, so whatever stops it, running it again
 * finishes the job and makes no duplicates.
 */
#ifndef FG_ACT_COMMENT_H
#define FG_ACT_COMMENT_H

#include "act/act.h"
#include "remote/ci_source.h"

struct fg_comment_service {
	struct fg_code_host host;
	struct fg_code_host_writer host_writer;
	struct fg_ci_source source;
	struct fg_ci_writer ci_writer;
};

/*
 * Reads one `change` record and the calls from the files. It prints that record with the keys
 * `markdown`, which is empty if there is nothing to say, and `outcome`. Returns the exit status.
 */
int fg_act_comment(const struct fg_act_settings *settings, const struct fg_comment_service *service,
		   const char *const *paths);

#endif
