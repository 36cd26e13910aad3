#include "process/scratch.h"

#include "io/files.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_OPEN_FOLDERS = 8 };

char *fg_scratch_make(void)
{
	char *path = fg_format("%s/flakeguard.XXXXXX", fg_temporary_folder());

	if (!mkdtemp(path))
		fg_die_errno("cannot make %s", path);
	return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status;
	(void)type;
	(void)walk;
	remove(path);
	return 0;
}

static int make_writable(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)walk;
	if ((type == FTW_D || type == FTW_DNR) && (status->st_mode & S_IRWXU) != S_IRWXU)
		chmod(path, S_IRWXU);
	return 0;
}

void fg_scratch_remove(const char *path)
{
	/* A test may leave a folder that cannot be written to. */
	nftw(path, make_writable, MAX_OPEN_FOLDERS, FTW_PHYS);
	nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
