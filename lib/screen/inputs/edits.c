#include "screen/inputs/edits.h"

#include "io/files.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_later(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

void fg_edits_note_results(struct fg_edits *edits, const char *path)
{
	struct stat status;
	int failed = fg_equal(path, "-") ? fstat(STDIN_FILENO, &status) : stat(path, &status);

	if (!failed && S_ISREG(status.st_mode) &&
	    (!edits->results_time.tv_sec || is_later(edits->results_time, status.st_mtim)))
		edits->results_time = status.st_mtim;
}

const char *fg_edits_since_results(const struct fg_edits *edits)
{
	struct fg_changeset *change = edits->policy->change;
	const fg_strings *files = fg_changeset_all_files(change);
	const char *edited = NULL;

	for (size_t i = 0; edits->results_time.tv_sec && i < files->count && !edited; i++) {
		char *real = fg_changeset_real_path(change, files->items[i]);
		struct stat status;

		if (!stat(real, &status) && S_ISREG(status.st_mode) &&
		    is_later(status.st_mtim, edits->results_time) &&
		    (i < change->tracked || fg_path_is_source(real)) &&
		    !fg_changeset_excludes(change, real) &&
		    !fg_screen_policy_has_file(edits->policy, real))
			edited = files->items[i];
		free(real);
	}
	return edited;
}

struct fg_sha256 fg_edits_fingerprint(const struct fg_edits *edits)
{
	struct fg_changeset *change = edits->policy->change;
	struct fg_git *git = &change->git;
	const fg_strings *files = fg_changeset_all_files(change);
	struct fg_buf state = { 0 };

	if (change->in_git) {
		fg_git(git, "ls-files", "--stage", NULL);
		fg_buf_adds(&state, fg_sha256(fg_buf_text(&git->out), git->out.length, 64).hex);
		fg_git(git, "diff", "--no-ext-diff", "--no-textconv", "--full-index", NULL);
		fg_buf_adds(&state, fg_sha256(fg_buf_text(&git->out), git->out.length, 64).hex);
	}
	for (size_t i = change->tracked; i < files->count; i++) {
		char *real = fg_changeset_real_path(change, files->items[i]);

		if (fg_path_is_source(real) && fg_is_file(real))
			fg_read_file(real, &state);
		free(real);
	}
	struct fg_sha256 digest = fg_sha256(fg_buf_text(&state), state.length, 64);

	fg_buf_release(&state);
	return digest;
}
