/*
 * Prints fg-screen's verdict on a run, after fg_screening_decide(): as text, as JSON records, and
 * for GitHub Actions. Test ids and messages are untrusted, so each form redacts and escapes them.
 */
#ifndef FG_SCREEN_OUTPUT_H
#define FG_SCREEN_OUTPUT_H

#include "screen/rules/screening.h"

#include <stdio.h>

/* Text on standard output, with the verdict as its last line. */
void fg_screen_print_text(const struct fg_screening *screening);

/* Why a test that is not red was excused, in a few sentences. The caller frees them. */
char *fg_screen_describe(const struct fg_screening *screening,
			 const struct fg_screening_test *test);

/* JSON lines: the summary, then each test that failed. The caller checks `file` for errors. */
void fg_screen_print_records(const struct fg_screening *screening, FILE *file);

/* In GitHub Actions, annotations on `log` and a step summary. Elsewhere it does nothing. */
void fg_screen_print_for_actions(const struct fg_screening *screening, FILE *log);

#endif
