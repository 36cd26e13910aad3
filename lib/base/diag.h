/* Diagnostics: warnings and fatal errors on standard error, in the manner of warn(3) and err(3). */
#ifndef FG_BASE_DIAG_H
#define FG_BASE_DIAG_H

#include "base/program.h"

#include <stdbool.h>

#define FG_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/*
 * Each prints one line, led by the program's name. The text is made safe for a terminal, so it may
 * quote untrusted input. Dying exits with FG_EXIT_TROUBLE; fg_die_errno() adds strerror(errno).
 */
void fg_warn(const char *format, ...) FG_PRINTF(1, 2);
_Noreturn void fg_die(const char *format, ...) FG_PRINTF(1, 2);
_Noreturn void fg_die_errno(const char *format, ...) FG_PRINTF(1, 2);

/*
 * A message that needs no attention, such as what a dry run would do. It goes to standard error
 * like a warning, unless there is a log. The second call adds no prefix and does not sanitize.
 */
void fg_info(const char *format, ...) FG_PRINTF(1, 2);
void fg_info_raw(const char *lines);

/*
 * From now on every message is also written to this file, and those of fg_info() only there. So a
 * pipeline can keep a stage quiet without reading its messages. It does nothing if `path` is NULL.
 */
void fg_log_messages_to(const char *path);

/* While it is set, fg_warn() and fg_info() print nothing: for reading the same input again. */
extern bool fg_quiet;

/* Like atexit(), for fg_die(). There is room for four functions, which must not die themselves. */
void fg_at_die(void (*cleanup)(void));

/* For a forked child, whose death must not remove what its parent is still using. */
void fg_forget_cleanups(void);

/* For those functions: the message of fg_die(), as it was given. */
extern const char *fg_fatal_message;

/* Flushes standard output and returns `status`; dies if any write to it failed. */
int fg_finish(int status);

#endif
