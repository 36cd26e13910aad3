#include "process/process.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_LIMIT = 1 << 20, DEFAULT_GRACE = 2, CHUNK = 1 << 16, MAX_FINAL_CHUNKS = 32 };

static const int watched[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT };
static struct sigaction old_actions[FG_LENGTH(watched)];
static volatile sig_atomic_t interrupt;
static int self_pipe[2] = { -1, -1 }; /* a signal writes here, so that poll() cannot miss it */
static FG_ARRAY(struct fg_process *) started; /* and not yet returned by fg_process_wait() */
static void (*interrupt_cleanup)(void);

double fg_process_clock(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void on_signal(int number)
{
	int saved = errno;

	if (number != SIGCHLD)
		interrupt = number;
	(void)!write(self_pipe[1], "", 1);
	errno = saved;
}

static void open_pipe(int ends[2])
{
	if (pipe(ends) != 0)
		fg_die_errno("cannot make a pipe");
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

static void kill_all(void)
{
	for (size_t i = 0; i < started.count; i++)
		if (started.items[i]->ending == FG_PROCESS_RUNNING)
			kill(-started.items[i]->pid, SIGKILL);
}

static void watch_signals(void)
{
	struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

	if (self_pipe[0] < 0) {
		open_pipe(self_pipe);
		fcntl(self_pipe[0], F_SETFL, O_NONBLOCK);
		fcntl(self_pipe[1], F_SETFL, O_NONBLOCK);
		atexit(kill_all);
	}
	for (size_t i = 0; i < FG_LENGTH(watched); i++) {
		sigaction(watched[i], NULL, &old_actions[i]);
		/* Under nohup, a hangup is meant to be ignored. */
		if (watched[i] == SIGCHLD || old_actions[i].sa_handler != SIG_IGN)
			sigaction(watched[i], &action, NULL);
	}
}

static void restore_signals(void)
{
	for (size_t i = 0; i < FG_LENGTH(watched); i++)
		sigaction(watched[i], &old_actions[i], NULL);
}

static void change_environment(const char *const *changes)
{
	for (; changes && *changes; changes++) {
		if (strchr(*changes, '='))
			putenv((char *)*changes);
		else
			unsetenv(*changes);
	}
}

/* Runs in the child. If the exec fails, its errno goes to the parent through `error_pipe`. */
static _Noreturn void exec_child(const struct fg_process *process, int out, int err, int error_pipe)
{
	int dev_null = open("/dev/null", O_RDONLY | O_CLOEXEC);

	restore_signals();
	signal(SIGPIPE, SIG_DFL);
	change_environment(process->environment);
	/* It gets a whole session: a background group would stop if it touched our terminal. */
	if (setsid() >= 0 && dev_null >= 0 && dup2(dev_null, STDIN_FILENO) >= 0 &&
	    dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0 &&
	    (!process->prepare || process->prepare()) &&
	    (!process->folder || chdir(process->folder) == 0))
		execvp(process->argv[0], (char *const *)process->argv);
	int problem = errno;

	(void)!write(error_pipe, &problem, sizeof(problem));
	_exit(127);
}

static void spawn(struct fg_process *process)
{
	int out[2], err[2], error_pipe[2];

	open_pipe(out);
	open_pipe(err);
	open_pipe(error_pipe);
	process->pid = fork();
	if (process->pid == 0)
		exec_child(process, out[1], process->merge ? out[1] : err[1], error_pipe[1]);
	if (process->pid < 0)
		process->code = errno;
	close(out[1]);
	close(err[1]);
	close(error_pipe[1]);
	process->out.fd = out[0];
	process->err.fd = err[0];
	fcntl(out[0], F_SETFL, O_NONBLOCK);
	fcntl(err[0], F_SETFL, O_NONBLOCK);
	/* The exec closes this pipe, so once the read returns the group exists to be signalled. */
	if (process->pid < 0) {
		process->ending = FG_PROCESS_NOT_STARTED;
	} else if (read(error_pipe[0], &process->code, sizeof(process->code)) > 0) {
		process->ending = FG_PROCESS_NOT_STARTED;
		waitpid(process->pid, NULL, 0);
	}
	close(error_pipe[0]);
}

void fg_process_start(struct fg_process *process)
{
	if (!started.count)
		watch_signals();
	process->ending = process->stop_reason = FG_PROCESS_RUNNING;
	process->code = 0;
	process->out = process->err = (struct fg_process_capture){ .fd = -1 };
	process->started = fg_process_clock();
	process->deadline = process->timeout > 0 ? process->started + process->timeout : INFINITY;
	if (interrupt)
		process->ending = FG_PROCESS_INTERRUPTED;
	else
		spawn(process);
	FG_PUSH(started, process);
}

static size_t limit_of(const struct fg_process *process)
{
	return process->limit ? process->limit : DEFAULT_LIMIT;
}

static void drop_middle(struct fg_process_capture *capture, size_t limit)
{
	if (capture->text.length <= limit)
		return;
	size_t head = limit / 2, excess = capture->text.length - limit;

	memmove(capture->text.data + head, capture->text.data + head + excess, limit - head);
	fg_buf_cut(&capture->text, limit);
	capture->dropped += excess;
}

static void close_capture(struct fg_process_capture *capture)
{
	if (capture->fd >= 0)
		close(capture->fd);
	capture->fd = -1;
}

/* Returns whether there may be more to read at once. */
static bool read_chunk(struct fg_process_capture *capture, size_t limit)
{
	char chunk[CHUNK];

	if (capture->fd < 0)
		return false;
	ssize_t length = read(capture->fd, chunk, sizeof(chunk));

	if (length <= 0) {
		if (length == 0 || errno != EAGAIN)
			close_capture(capture);
		return false;
	}
	fg_buf_add(&capture->text, chunk, (size_t)length);
	for (ssize_t i = 0; i < length; i++)
		capture->lines += chunk[i] == '\n';
	if (capture->text.length / 2 > limit)
		drop_middle(capture, limit);
	return true;
}

/* A daemon that left the group may keep the pipe open for ever, so we do not wait for EOF. */
static void finish_capture(struct fg_process_capture *capture, size_t limit)
{
	for (int i = 0; i < MAX_FINAL_CHUNKS && read_chunk(capture, limit); i++)
		;
	close_capture(capture);
	drop_middle(capture, limit);
}

static void reap_if_exited(struct fg_process *process)
{
	siginfo_t info = { 0 };

	/* We reap it only after killing its group, so that its id cannot have been reused. */
	if (waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
		fg_die_errno("cannot wait for %s", process->argv[0]);
	if (!info.si_pid)
		return;
	kill(-process->pid, SIGKILL);
	waitpid(process->pid, NULL, 0);
	process->code = info.si_status;
	process->ending = info.si_code == CLD_EXITED ? FG_PROCESS_EXITED : FG_PROCESS_CRASHED;
	if (process->stop_reason != FG_PROCESS_RUNNING)
		process->ending = process->stop_reason;
}

static void stop_if_due(struct fg_process *process)
{
	bool overdue = fg_process_clock() >= process->deadline;

	if (process->stop_reason == FG_PROCESS_RUNNING && (interrupt || overdue)) {
		process->stop_reason = interrupt ? FG_PROCESS_INTERRUPTED : FG_PROCESS_TIMED_OUT;
		process->deadline =
			fg_process_clock() + (process->grace > 0 ? process->grace : DEFAULT_GRACE);
		kill(-process->pid, SIGTERM);
	} else if (overdue) {
		process->deadline = INFINITY;
		kill(-process->pid, SIGKILL);
	}
}

/* Sleeps until there is output, a signal or a deadline, and reads the output. */
static void poll_events(void)
{
	struct pollfd *fds = fg_alloc(2 * started.count + 1, sizeof(*fds));
	double deadline = fg_process_clock() + 3600;
	size_t count = 0;
	char bytes[64];

	fds[count++] = (struct pollfd){ .fd = self_pipe[0], .events = POLLIN };
	for (size_t i = 0; i < started.count; i++) {
		fds[count++] = (struct pollfd){ .fd = started.items[i]->out.fd, .events = POLLIN };
		fds[count++] = (struct pollfd){ .fd = started.items[i]->err.fd, .events = POLLIN };
		deadline = fmin(deadline, started.items[i]->deadline);
	}
	if (poll(fds, (nfds_t)count, (int)ceil(fmax(deadline - fg_process_clock(), 0) * 1000)) <
		    0 &&
	    errno != EINTR)
		fg_die_errno("cannot wait for a command");
	free(fds);
	(void)!read(self_pipe[0], bytes, sizeof(bytes));
	for (size_t i = 0; i < started.count; i++) {
		read_chunk(&started.items[i]->out, limit_of(started.items[i]));
		read_chunk(&started.items[i]->err, limit_of(started.items[i]));
	}
}

static struct fg_process *finish(size_t index)
{
	struct fg_process *process = started.items[index];

	process->seconds = fg_process_clock() - process->started;
	finish_capture(&process->out, limit_of(process));
	finish_capture(&process->err, limit_of(process));
	started.items[index] = started.items[--started.count];
	if (!started.count)
		restore_signals();
	return process;
}

struct fg_process *fg_process_wait(void)
{
	while (started.count) {
		for (size_t i = 0; i < started.count; i++) {
			if (started.items[i]->ending == FG_PROCESS_RUNNING)
				reap_if_exited(started.items[i]);
			if (started.items[i]->ending != FG_PROCESS_RUNNING)
				return finish(i);
			stop_if_due(started.items[i]);
		}
		poll_events();
	}
	return NULL;
}

bool fg_process_run(struct fg_process *process)
{
	fg_process_start(process);
	fg_process_wait();
	return fg_process_trial(process) == FG_TRIAL_PASSED;
}

void fg_process_release(struct fg_process *process)
{
	fg_buf_release(&process->out.text);
	fg_buf_release(&process->err.text);
}

void fg_process_on_interrupt(void (*cleanup)(void))
{
	interrupt_cleanup = cleanup;
}

void fg_process_exit_if_interrupted(void)
{
	if (!interrupt)
		return;
	kill_all();
	if (interrupt_cleanup)
		interrupt_cleanup();
	signal(interrupt, SIG_DFL);
	raise(interrupt);
}

void fg_process_exit_by_signal(int number)
{
	interrupt = number;
	fg_process_exit_if_interrupted();
}

enum fg_trial fg_process_trial(const struct fg_process *process)
{
	if (process->ending == FG_PROCESS_CRASHED || process->ending == FG_PROCESS_TIMED_OUT)
		return FG_TRIAL_FAILED;
	if (process->ending != FG_PROCESS_EXITED || (process->code >= 125 && process->code <= 127))
		return FG_TRIAL_NOT_RUN;
	return process->code ? FG_TRIAL_FAILED : FG_TRIAL_PASSED;
}

void fg_process_describe(struct fg_buf *out, const struct fg_process *process)
{
	if (process->ending == FG_PROCESS_EXITED)
		fg_buf_addf(out, "exited with %d", process->code);
	else if (process->ending == FG_PROCESS_CRASHED)
		fg_buf_addf(out, "was killed by signal %d", process->code);
	else if (process->ending == FG_PROCESS_TIMED_OUT)
		fg_buf_addf(out, "timed out after %g s", process->timeout);
	else if (process->ending == FG_PROCESS_NOT_STARTED)
		fg_buf_addf(out, "could not start: %s", strerror(process->code));
	else
		fg_buf_adds(out, "was interrupted");
}
