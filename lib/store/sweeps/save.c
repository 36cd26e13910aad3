#include "store/sweeps/save.h"

#include "io/files.h"
#include "io/jsonl.h"
#include "store/jsonl/finding_file.h"
#include "store/jsonl/screened.h"
#include "store/store.h"
#include "store/sweeps/replay.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define IN_SWEEP(name) FG_STORE_UNFINISHED_SWEEP "/" name

static void make_afresh(const char *store, const char *name)
{
	char *scratch = fg_format("%s/%s/" FG_SWEEP_SCRATCH, store, name);

	fg_store_remove_in(store, name);
	fg_make_folder(scratch);
	free(scratch);
}

/* A commit that stops between its renames has moved the latest sweep away from under its link. */
static void restore_latest(const char *store)
{
	char *link = fg_store_path(store, FG_STORE_LATEST_SWEEP);
	char name[sizeof(FG_STORE_SWEEPS "/") + NAME_MAX] = FG_STORE_SWEEPS "/";
	char *target = name + strlen(name);

	if (!fg_exists(link) && readlink(link, target, NAME_MAX) > 0 && !strchr(target, '/'))
		fg_store_move_in(store, FG_STORE_REPLACED_SWEEP, name);
	free(link);
}

void fg_sweep_begin(const char *store)
{
	if (fg_store_has(store, FG_STORE_REPLACED_SWEEP))
		restore_latest(store);
	fg_store_remove_in(store, FG_STORE_REPLACED_SWEEP);
	fg_store_remove_in(store, FG_STORE_NEW_BASELINE);
	make_afresh(store, FG_STORE_UNFINISHED_SWEEP);
}

void fg_sweep_begin_triage(const char *store)
{
	make_afresh(store, FG_STORE_TRIAGE);
}

/* It need not be atomic: nobody reads the sweep's folder until it is committed. */
static void write_file(const char *store, const char *name, const struct fg_buf *text, mode_t mode)
{
	char *path = fg_store_path(store, name);
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);

	if (fd < 0)
		fg_die_errno("cannot write %s", path);
	fg_write_all(fd, path, fg_buf_text(text), text->length);
	if (close(fd))
		fg_die_errno("cannot write %s", path);
	free(path);
}

/* Copies a file or a folder, following links, to `name` in the store. */
static void copy_tree(const char *from, const char *store, const char *name)
{
	struct fg_buf text = { 0 };
	fg_strings entries = { 0 };

	if (!fg_is_folder(from)) {
		fg_read_file(from, &text);
		write_file(store, name, &text, 0666);
		fg_buf_release(&text);
		return;
	}
	char *folder = fg_store_path(store, name);

	fg_list_folder(from, &entries);
	fg_make_folder(folder);
	for (size_t i = 0; i < entries.count; i++) {
		char *entry = fg_format("%s/%s", from, entries.items[i]);

		copy_tree(entry, folder, entries.items[i]);
		free(entry);
	}
	fg_strings_release(&entries);
	free(folder);
}

static void copy_if_present(const char *from, const char *store, const char *name)
{
	if (from && fg_exists(from))
		copy_tree(from, store, name);
}

static void require_begun(const char *store)
{
	if (!fg_store_has(store, IN_SWEEP(FG_SWEEP_SCRATCH)))
		fg_die("no sweep has begun in the store at %s", store);
}

void fg_sweep_copy_state(const char *store, const char *quarantine, const char *tickets,
			 fg_time as_of)
{
	require_begun(store);
	char *ledger = fg_store_path(store, FG_STORE_LEDGER);
	char *pending = fg_store_path(store, FG_STORE_LEDGER ".pending");
	struct fg_buf screened = { 0 }, findings = { 0 };

	copy_if_present(ledger, store, IN_SWEEP(FG_SWEEP_LEDGER));
	copy_if_present(pending, store, IN_SWEEP(FG_SWEEP_LEDGER ".pending"));
	copy_if_present(quarantine, store, IN_SWEEP(FG_SWEEP_QUARANTINE));
	copy_if_present(tickets, store, IN_SWEEP(FG_SWEEP_TICKETS));
	fg_screened_runs_read(&screened, store, as_of);
	if (screened.length)
		write_file(store, IN_SWEEP(FG_SWEEP_SCREENED), &screened, 0666);
	fg_store_read(store, FG_STORE_FINDINGS, &findings);
	fg_finding_file_trim(&findings, as_of);
	if (findings.length)
		write_file(store, IN_SWEEP(FG_SWEEP_FINDINGS), &findings, 0666);
	fg_buf_release(&findings);
	fg_buf_release(&screened);
	free(pending);
	free(ledger);
}

struct fg_time_text fg_sweep_name(fg_time as_of)
{
	struct fg_time_text time = fg_time_text(as_of), name = { 0 };
	char *end = name.text;

	for (const char *at = time.text; *at; at++)
		if (isalnum((unsigned char)*at))
			*end++ = *at;
	return as_of == FG_NO_TIME ? (struct fg_time_text){ FG_SWEEP_UNDATED } : name;
}

/* The time of fg-stats's summary or, if there is no history, of the last screened run. */
static fg_time time_of_sweep(const char *store)
{
	bool has_history = fg_store_has(store, IN_SWEEP(FG_SWEEP_STATS));

	if (!has_history && !fg_store_has(store, IN_SWEEP(FG_SWEEP_SCREENED)))
		return FG_NO_TIME;
	char *path = fg_store_path(store, has_history ? IN_SWEEP(FG_SWEEP_STATS)
						      : IN_SWEEP(FG_SWEEP_SCREENED));
	fg_time time = FG_NO_TIME;
	struct fg_lines in;

	fg_lines_open(&in, path);
	while (!(has_history && in.number) && fg_lines_next(&in)) {
		cJSON *record = fg_jsonl_parse(&in);

		time = fg_json_time(record, "as_of");
		cJSON_Delete(record);
	}
	fg_lines_close(&in);
	free(path);
	return time;
}

static void write_replay(const char *store, const char *const *variables)
{
	char *log = fg_store_path(store, IN_SWEEP(FG_SWEEP_COMMANDS));
	struct fg_buf commands = { 0 }, script = { 0 };

	fg_read_file(log, &commands);
	fg_replay_script(&script, store, &commands, variables);
	write_file(store, IN_SWEEP(FG_SWEEP_REPLAY), &script, 0777);
	fg_buf_release(&script);
	fg_buf_release(&commands);
	free(log);
}

/* The link is made under the name that the sweep has just left, and renamed over the old link. */
static void link_latest(const char *store, const char *name)
{
	char *link = fg_store_path(store, FG_STORE_UNFINISHED_SWEEP);
	char *latest = fg_store_path(store, FG_STORE_LATEST_SWEEP);
	struct stat status;

	if (symlink(name, link))
		fg_die_errno("cannot make the link %s", latest);
	/* A CI cache that does not keep links may have put a folder in its place. */
	if (!lstat(latest, &status) && S_ISDIR(status.st_mode))
		fg_store_remove(latest);
	fg_store_move_in(store, FG_STORE_UNFINISHED_SWEEP, FG_STORE_LATEST_SWEEP);
	free(latest);
	free(link);
}

fg_time fg_sweep_commit(const char *store, const char *const *variables)
{
	require_begun(store);
	fg_time time = time_of_sweep(store);
	char *saved = fg_format(FG_STORE_SWEEPS "/%s", fg_sweep_name(time).text);

	write_replay(store, variables);
	fg_store_remove_in(store, IN_SWEEP(FG_SWEEP_SCRATCH));
	if (fg_store_has(store, saved))
		fg_store_move_in(store, saved, FG_STORE_REPLACED_SWEEP);
	fg_store_move_in(store, FG_STORE_UNFINISHED_SWEEP, saved);
	link_latest(store, fg_file_name(saved));
	fg_store_remove_in(store, FG_STORE_REPLACED_SWEEP);
	free(saved);
	return time;
}
