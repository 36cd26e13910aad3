/*
 * The judge's memory as a file, with which one more run can be judged without the history. It is a
 * cache: a sweep writes it anew, and a file that is damaged or from another version is ignored.
 */
#ifndef FG_JUDGE_BASELINE_H
#define FG_JUDGE_BASELINE_H

#include "judge/memory.h"

void fg_memory_save(struct fg_memory *memory, const char *path);

/* Starts a zeroed memory from the file's bytes. If it returns false, the memory is fit only to
 * release. */
bool fg_memory_load(struct fg_memory *memory, const struct fg_buf *bytes);

#endif
