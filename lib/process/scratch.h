/* Private folders under TMPDIR. */
#ifndef FG_PROCESS_SCRATCH_H
#define FG_PROCESS_SCRATCH_H

/* Makes one and returns its absolute path, which the caller frees. */
char *fg_scratch_make(void);

/* Removes as much of it as it can, and follows no symbolic link. */
void fg_scratch_remove(const char *path);

#endif
