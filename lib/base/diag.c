#include "base/diag.h"

#include "base/buf.h"
#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool fg_quiet;
const char *fg_fatal_message;

static void (*cleanups[4])(void);
static FILE *log_file;
static const char *log_path;

void fg_at_die(void (*cleanup)(void))
{
	for (size_t i = 0; i < sizeof(cleanups) / sizeof(*cleanups); i++)
		if (!cleanups[i] || cleanups[i] == cleanup) {
			cleanups[i] = cleanup;
			return;
		}
	abort();
}

void fg_forget_cleanups(void)
{
	memset((void *)cleanups, 0, sizeof(cleanups));
}

void fg_log_messages_to(const char *path)
{
	log_path = path;
	if (path && !(log_file = fopen(path, "we")))
		fg_die_errno("cannot write %s", path);
}

static void emit(bool urgent, const char *lines)
{
	if (urgent || !log_file)
		fputs(lines, stderr);
	if (log_file)
		fputs(lines, log_file);
}

/* Returns the bare message, which the caller frees. */
static char *say(bool urgent, int error, const char *format, va_list args) FG_PRINTF(3, 0);

static char *say(bool urgent, int error, const char *format, va_list args)
{
	struct fg_buf raw = { 0 }, shown = { 0 };

	fg_buf_vaddf(&raw, format, args);
	if (error)
		fg_buf_addf(&raw, ": %s", strerror(error));
	fg_buf_addf(&shown, "%s: ", fg_program);
	fg_buf_add_printable(&shown, fg_buf_text(&raw));
	fg_buf_addc(&shown, '\n');
	emit(urgent, shown.data);
	fg_buf_release(&shown);
	return fg_buf_take(&raw);
}

void fg_warn(const char *format, ...)
{
	va_list args;

	if (fg_quiet)
		return;
	va_start(args, format);
	free(say(true, 0, format, args));
	va_end(args);
}

void fg_info(const char *format, ...)
{
	va_list args;

	if (fg_quiet)
		return;
	va_start(args, format);
	free(say(false, 0, format, args));
	va_end(args);
}

void fg_info_raw(const char *lines)
{
	if (!fg_quiet)
		emit(false, lines);
}

/* A dying program frees nothing, so it skips the exit handlers that would call that a leak. */
static _Noreturn void give_up(void)
{
	for (size_t i = 0; i < sizeof(cleanups) / sizeof(*cleanups) && cleanups[i]; i++)
		cleanups[i]();
	fflush(NULL);
	_Exit(FG_EXIT_TROUBLE);
}

void fg_die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fg_fatal_message = say(true, 0, format, args);
	va_end(args);
	give_up();
}

void fg_die_errno(const char *format, ...)
{
	int error = errno;
	va_list args;

	va_start(args, format);
	fg_fatal_message = say(true, error, format, args);
	va_end(args);
	give_up();
}

int fg_finish(int status)
{
	if (fflush(stdout) || ferror(stdout))
		fg_die_errno("cannot write to standard output");
	if (log_file && (fflush(log_file) || ferror(log_file)))
		fg_die_errno("cannot write %s", log_path);
	return status;
}
