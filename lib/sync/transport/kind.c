#include "sync/transport/kind.h"

#include "io/files.h"
#include "process/scratch.h"
#include "secrets/redact.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OUTPUT_LIMIT = 256 << 20, PROBLEM_LIMIT = 600 };

char *fg_transport_local_path(const struct fg_transport *remote, const char *path)
{
	return fg_format("%s/%s", remote->in, path);
}

void fg_transport_write(const char *folder, const char *name, const void *bytes, size_t length)
{
	char *path = fg_format("%s/%s", folder, name);

	fg_make_parent(path);
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (fd < 0)
		fg_die_errno("cannot write %s", path);
	fg_write_all(fd, path, bytes, length);
	close(fd);
	free(path);
}

void fg_transport_command_add(struct fg_transport_command *command, const char *const *words)
{
	for (; *words; words++)
		fg_strings_add(&command->words, *words);
}

static const struct fg_transport_command *starting;

static bool redirect(const char *path, int flags, int to)
{
	int fd = path ? open(path, flags | O_CLOEXEC, 0600) : to;

	return fd >= 0 && dup2(fd, to) >= 0;
}

static bool redirect_streams(void)
{
	return redirect(starting->input, O_RDONLY, STDIN_FILENO) &&
	       redirect(starting->output, O_WRONLY | O_CREAT | O_TRUNC, STDOUT_FILENO);
}

/* Adds a command's messages as one line, without the secrets of the address or of any other kind.
 */
static void add_messages(struct fg_transport *remote, const char *text)
{
	struct fg_buf line = { 0 };

	while (*text) {
		size_t secret = 0, space = strspn(text, " \t\r\n");

		for (size_t i = 0; i < remote->secrets.count; i++)
			if (fg_starts_with(text, remote->secrets.items[i]))
				secret = FG_MAX(secret, strlen(remote->secrets.items[i]));
		if (secret || space)
			fg_buf_adds(&line, secret ? FG_REDACTED : " ");
		else
			fg_buf_addc(&line, *text);
		text += secret ? secret : FG_MAX(space, 1);
	}
	char *safe = fg_redacted(fg_buf_text(&line));
	const char *trimmed = fg_trim(safe);

	fg_buf_add(&remote->problem, trimmed,
		   fg_utf8_clip(trimmed, strlen(trimmed), PROBLEM_LIMIT));
	free(safe);
	fg_buf_release(&line);
}

static void describe_failure(struct fg_transport *remote, const struct fg_process *process)
{
	fg_buf_set(&remote->problem, process->argv[0]);
	if (process->ending == FG_PROCESS_TIMED_OUT) {
		fg_buf_addf(&remote->problem, " did not finish in %ld s", remote->timeout);
	} else if (process->ending == FG_PROCESS_EXITED && process->err.text.length) {
		fg_buf_adds(&remote->problem, ": ");
		add_messages(remote, process->err.text.data);
	} else {
		fg_buf_addc(&remote->problem, ' ');
		fg_process_describe(&remote->problem, process);
	}
}

bool fg_transport_run(struct fg_transport *remote, struct fg_transport_command *command)
{
	FG_PUSH(command->words, NULL);
	FG_PUSH(remote->environment, NULL);
	struct fg_process process = {
		.argv = (const char *const *)command->words.items,
		.environment = (const char *const *)remote->environment.items,
		.timeout = FG_MAX(remote->deadline - fg_process_clock(), 0.01),
		.limit = OUTPUT_LIMIT,
		.prepare = redirect_streams,
	};

	starting = command;
	bool worked = fg_process_run(&process) && !process.out.dropped;

	starting = NULL;
	if (process.ending == FG_PROCESS_INTERRUPTED)
		fg_scratch_remove(remote->scratch);
	fg_process_exit_if_interrupted();
	if (!worked)
		describe_failure(remote, &process);
	command->status = process.ending == FG_PROCESS_EXITED ? process.code : -1;
	fg_buf_release(&command->out);
	command->out = process.out.text;
	fg_buf_release(&process.err.text);
	remote->environment.count--;
	fg_strings_release(&command->words);
	return worked;
}
