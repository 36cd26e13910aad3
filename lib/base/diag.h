/* Messages on standard error, and the exit statuses that every program shares. */
#ifndef FG_BASE_DIAG_H
#define FG_BASE_DIAG_H

#define FG_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

enum fg_exit {
	FG_EXIT_OK = 0,
	FG_EXIT_NO = 1,	     /* the answer is no */
	FG_EXIT_TROUBLE = 2, /* could not tell: usage, bad input, I/O */
	FG_EXIT_AGAIN = 75,  /* stopped early with its work saved */
};

/* Leads every message. fg_parse_command() sets it. */
extern const char *fg_program;

/* One line each. The whole text goes through fg_buf_add_printable(), so it may quote input. */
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

/* Has `tidy` called once before the program dies, for up to four functions. It must not die. */
void fg_at_die(void (*tidy)(void));

/* Flushes standard output and returns `status`; dies if any write to it failed. */
int fg_finish(int status);

#endif
