#include "scan/state.h"

#include "io/files.h"
#include "process/process.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static volatile sig_atomic_t deferred;

static void defer(int number)
{
	deferred = number;
}

void fg_scan_defer_signals(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action = { .sa_handler = defer, .sa_flags = SA_RESTART }, old;

	for (size_t i = 0; i < FG_LENGTH(numbers); i++)
		if (!sigaction(numbers[i], NULL, &old) && old.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
}

double fg_scan_time_left(double deadline)
{
	return deadline ? deadline - fg_process_clock() : (double)FG_DAY;
}

/* Jest keeps its compiled files in TMPDIR, under the user's number in base 36. */
static void keep_jest_cache(const struct fg_scan_state *scan)
{
	char digits[16] = "", *first = digits + sizeof(digits) - 1;
	uid_t user = getuid();

	do
		*--first = "0123456789abcdefghijklmnopqrstuvwxyz"[user % 36];
	while (user /= 36);
	char *kept = fg_format("%s/jest", scan->scratch);
	char *link = fg_format("%s/jest_%s", scan->copy.temporary, first);

	fg_make_folder(kept);
	if (symlink(kept, link) != 0)
		fg_die_errno("cannot make %s", link);
	free(link);
	free(kept);
}

void fg_scan_reset(struct fg_scan_state *scan)
{
	const char *folder = scan->in_place ? scan->home : scan->copy.folder;
	struct fg_map changed = { 0 };

	if (deferred)
		fg_process_exit_by_signal(deferred);
	if (!scan->in_place) {
		fg_project_copy_restore(&scan->copy, &changed);
		if (fg_exists("package.json"))
			keep_jest_cache(scan);
	}
	fg_map_release(&changed);
	if (chdir(folder) != 0 || setenv("PWD", folder, 1) != 0)
		fg_die_errno("cannot enter %s", folder);
}
