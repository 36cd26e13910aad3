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

/* Has `tidy` called once before the program dies, for up to four functions. It must not die. */
void fg_at_die(void (*tidy)(void));

/* Flushes standard output and returns `status`; dies if any write to it failed. */
int fg_finish(int status);

#endif
