#include "base/diag.h"

#include "base/buf.h"
#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *fg_program = "flakeguard";
static void (*tidiers[4])(void);

void fg_at_die(void (*tidy)(void))
{
	for (size_t i = 0; i < sizeof(tidiers) / sizeof(*tidiers); i++)
		if (!tidiers[i] || tidiers[i] == tidy) {
			tidiers[i] = tidy;
			return;
		}
	abort();
}

static void say(int error, const char *format, va_list args) FG_PRINTF(2, 0);

static void say(int error, const char *format, va_list args)
{
	struct fg_buf raw = { 0 }, shown = { 0 };

	fg_buf_vaddf(&raw, format, args);
	if (error)
		fg_buf_addf(&raw, ": %s", strerror(error));
	fg_buf_add_printable(&shown, fg_buf_text(&raw));
	fprintf(stderr, "%s: %s\n", fg_program, fg_buf_text(&shown));
	fg_buf_release(&raw);
	fg_buf_release(&shown);
}

void fg_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(0, format, args);
	va_end(args);
}

/* A dying program frees nothing, so it skips the exit handlers that would call that a leak. */
static _Noreturn void give_up(void)
{
	for (size_t i = 0; i < sizeof(tidiers) / sizeof(*tidiers) && tidiers[i]; i++)
		tidiers[i]();
	fflush(NULL);
	_Exit(FG_EXIT_TROUBLE);
}

void fg_die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(0, format, args);
	va_end(args);
	give_up();
}

void fg_die_errno(const char *format, ...)
{
	int error = errno;
	va_list args;

	va_start(args, format);
	say(error, format, args);
	va_end(args);
	give_up();
}

int fg_finish(int status)
{
	if (fflush(stdout) || ferror(stdout))
		fg_die_errno("cannot write to standard output");
	return status;
}
