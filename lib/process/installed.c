#include "process/installed.h"

#include "base/buf.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

char *fg_installed_path(const char *name)
{
	char self[PATH_MAX] = "/proc/self/exe";
#ifdef __APPLE__
	uint32_t room = sizeof(self);

	_NSGetExecutablePath(self, &room);
#endif
	char *program = realpath(self, NULL);

	if (!program)
		fg_die_errno("cannot find where this program is installed");
	char *path = fg_format("%.*s/../%s", (int)(strrchr(program, '/') - program), program, name);

	free(program);
	return path;
}
