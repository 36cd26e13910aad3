/* The running program's name, and the exit statuses that all programs share. */
#ifndef FG_BASE_PROGRAM_H
#define FG_BASE_PROGRAM_H

enum fg_exit {
	FG_EXIT_OK = 0,
	FG_EXIT_NO = 1,	     /* the answer is no */
	FG_EXIT_TROUBLE = 2, /* could not tell: usage, bad input, I/O */
	FG_EXIT_AGAIN = 75,  /* stopped early with its work saved */
};

/* It starts every message. fg_parse_command() sets it. */
extern const char *fg_program;

#endif
