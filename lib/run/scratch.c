#include "run/scratch.h"

#include "base/buf.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8 };

char *fg_scratch_make(void)
{
	const char *temporary = getenv("TMPDIR");
	char *path = fg_format("%s/flakeguard.XXXXXX",
			       temporary && *temporary == '/' ? temporary : "/tmp");

	if (!mkdtemp(path))
		fg_die_errno("cannot make %s", path);
	return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status;
	(void)type;
	(void)place;
	remove(path);
	return 0;
}

void fg_scratch_remove(const char *path)
{
	nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
