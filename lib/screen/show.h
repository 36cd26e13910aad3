/* A screening's records, for people and for a file. The first record is the summary. */
#ifndef FG_SCREEN_SHOW_H
#define FG_SCREEN_SHOW_H

#include "io/jsonl.h"

#include <stdio.h>

/* On standard output, with the verdict as the last line. */
void fg_show_screening(const fg_record_list *records);

/* In GitHub Actions, annotations on `log` and a step summary; elsewhere nothing. */
void fg_show_screening_in_actions(const fg_record_list *records, FILE *log);

/* As JSON lines. It closes `file`; `path` is for the message. */
void fg_save_screening(const fg_record_list *records, FILE *file, const char *path);

#endif
