/* Private temporary folders under TMPDIR, for the files that a child process reads or writes. */
#ifndef FG_PROCESS_SCRATCH_H
#define FG_PROCESS_SCRATCH_H

/* Makes one and returns its absolute path, which the caller frees. It dies if it cannot. */
char *fg_scratch_make(void);

/* Like `rm -rf`: removes as much as it can, follows no symbolic link, and reports no error. */
void fg_scratch_remove(const char *path);

#endif
