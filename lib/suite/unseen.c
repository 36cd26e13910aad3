#include "suite/unseen.h"

#include "condition/faketime.h"
#include "condition/stall.h"
#include "io/files.h"
#include "process/process.h"

bool fg_suite_run_unseen(struct fg_foreground *command, double timeout, long stall)
{
	struct fg_process process = { .argv = (const char *const *)command->argv,
				      .environment = (const char *const *)command->environment,
				      .timeout = timeout,
				      .limit = (size_t)1 << 28 };
	const struct fg_buf *out = &process.out.text, *err = &process.err.text;

	fg_process_start(&process);
	pid_t group = process.pid, staller = stall && group > 0 ? fg_stall_start(group, stall) : 0;

	fg_process_wait();
	if (staller)
		fg_stall_stop(staller, group);
	fg_faketime_clean_up(group);
	fg_process_exit_if_interrupted();
	command->start_error = process.ending == FG_PROCESS_NOT_STARTED ? process.code : 0;
	command->signal = process.ending == FG_PROCESS_CRASHED ? process.code : 0;
	command->status = process.ending == FG_PROCESS_EXITED ? process.code : 128;
	command->truncated = process.out.dropped > 0;
	if (command->copy)
		fg_replace_file(command->copy, fg_buf_text(out), out->length);
	if (command->console) {
		fg_buf_add(command->console, fg_buf_text(out), out->length);
		fg_buf_add(command->console, fg_buf_text(err), err->length);
	} else {
		fg_write_all(command->output, "the results", fg_buf_text(out), out->length);
	}
	fg_process_release(&process);
	return process.ending == FG_PROCESS_TIMED_OUT;
}
