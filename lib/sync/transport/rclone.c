/* The transport for whatever the rclone program reaches. Each operation runs it once. */
#include "sync/transport/kind.h"

#include <stdlib.h>
#include <string.h>

enum { NO_SUCH_FOLDER = 3 }; /* an exit status of rclone */

/* `words` are a verb and its flags. `second` may be NULL. */
static bool run(struct fg_transport *remote, struct fg_transport_command *command,
		const char *const *words, const char *first, const char *second)
{
	/* Otherwise a mistyped bucket would be created, and would then pass for an empty remote. */
	if (!remote->ready)
		fg_strings_add(&remote->environment, "RCLONE_S3_NO_CHECK_BUCKET=true");
	remote->ready = true;
	fg_transport_command_add(command, FG_WORDS("rclone"));
	fg_transport_command_add(command, words);
	fg_transport_command_add(command,
				 FG_WORDS("--ask-password=false", "--retries=1",
					  "--low-level-retries=2", "--contimeout=20s",
					  "--transfers=16", "--checkers=16", "--", first, second));
	return fg_transport_run(remote, command);
}

/* The caller frees it. */
static char *target_of(const struct fg_transport *remote, const char *area)
{
	const char *slash = FG_ENDS_WITH_ANY(remote->target, ":", "/") ? "" : "/";

	return area ? fg_format("%s%s%s", remote->target, slash, area) : fg_strdup(remote->target);
}

/* After a failure: whether only an area is missing, which is then empty, and not the target. */
static bool lacks_only_area(struct fg_transport *remote, const struct fg_transport_command *failed)
{
	struct fg_transport_command root = { 0 };
	bool exists = failed->status == NO_SUCH_FOLDER &&
		      run(remote, &root, FG_WORDS("lsf"), remote->target, NULL);

	fg_buf_release(&root.out);
	return exists;
}

static bool list(struct fg_transport *remote, const char *area, fg_strings *paths)
{
	struct fg_transport_command command = { 0 };
	char *target = target_of(remote, area);
	bool worked = run(remote, &command, FG_WORDS("lsf", "--files-only", "-R", "--max-depth=2"),
			  target, NULL) ||
		      (area && lacks_only_area(remote, &command));

	for (char *rest = command.out.data, *line; (line = strsep(&rest, "\n"));)
		FG_PUSH(*paths, area ? fg_format("%s/%s", area, line) : fg_strdup(line));
	fg_buf_release(&command.out);
	free(target);
	return worked;
}

/* Runs a verb on these paths alone. rclone then lists nothing, and passes over a missing one. */
static bool run_on_paths(struct fg_transport *remote, const char *verb, const fg_strings *paths,
			 const char *into)
{
	struct fg_transport_command command = { 0 };
	struct fg_buf text = { 0 };
	char *flag = fg_format("--files-from-raw=%s/paths", remote->scratch);

	for (size_t i = 0; i < paths->count; i++)
		fg_buf_addf(&text, "%s\n", paths->items[i]);
	fg_transport_write(remote->scratch, "paths", fg_buf_text(&text), text.length);
	bool worked =
		run(remote, &command, FG_WORDS(verb, flag, "--no-traverse"), remote->target, into);

	fg_buf_release(&command.out);
	fg_buf_release(&text);
	free(flag);
	return worked;
}

static bool get(struct fg_transport *remote, const char *area, const fg_strings *paths)
{
	if (!area)
		return run_on_paths(remote, "copy", paths, remote->in);
	struct fg_transport_command command = { 0 };
	char *from = target_of(remote, area), *into = fg_transport_local_path(remote, area);
	bool worked = run(remote, &command, FG_WORDS("copy", "--max-depth=1"), from, into) ||
		      lacks_only_area(remote, &command);

	fg_buf_release(&command.out);
	free(into);
	free(from);
	return worked;
}

static bool put(struct fg_transport *remote)
{
	struct fg_transport_command command = { 0 };
	/* With no check afterwards: a sweep may have taken the file in and removed it by then. */
	bool worked = run(remote, &command,
			  FG_WORDS("copy", "--no-check-dest", "--no-traverse", "--s3-no-head"),
			  remote->out, remote->target);

	fg_buf_release(&command.out);
	return worked;
}

static bool remove_files(struct fg_transport *remote, const fg_strings *paths)
{
	return run_on_paths(remote, "delete", paths, NULL);
}

const struct fg_transport_kind fg_rclone_transport = { "rclone:", list, get, put, remove_files };
