#include "bisect/probe_log.h"

#include "base/sha256.h"
#include "base/text.h"
#include "git/git.h"
#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VERSION = 1, NAME_DIGITS = 16 };

#define KIND "bisect_log"

static char *default_path(const struct fg_bisect_range *range, const char *fingerprint)
{
	char *folder = fg_git_rev_parse("--absolute-git-dir");
	char *search = fg_format("%s %s %s", range->good, range->bad, fingerprint);
	char *path = fg_format("%s/flakeguard-bisect-%s.jsonl", folder,
			       fg_sha256(search, strlen(search), NAME_DIGITS).hex);

	free(search);
	free(folder);
	return path;
}

/* Returns NULL, or why that failed. */
static const char *open_and_lock(struct fg_probe_log *log)
{
	struct stat status;

	log->fd = open(log->path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
	if (log->fd < 0 || fstat(log->fd, &status) != 0)
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return "it is not a plain file";
	if (flock(log->fd, LOCK_EX | LOCK_NB) != 0)
		return errno == EWOULDBLOCK ? "another search is using it" : strerror(errno);
	return NULL;
}

static void check_header(const struct fg_lines *in, const cJSON *header,
			 const struct fg_bisect_range *range, const char *fingerprint)
{
	if (fg_json_count(header, "v") > VERSION)
		fg_lines_die(in, "a newer FlakeGuard wrote this log; upgrade this one");
	if (!fg_json_is(header, "good", range->good) || !fg_json_is(header, "bad", range->bad))
		fg_lines_die(in,
			     "this log is of another range, %.10s..%.10s; give another --log, or "
			     "--fresh to replace it",
			     fg_json_text(header, "good"), fg_json_text(header, "bad"));
	if (!fg_json_is(header, "trial", fingerprint))
		fg_lines_die(
			in, "this log is of another command, script, test, setup, timeout, "
			    "condition or signature; give another --log, or --fresh to replace it");
}

static bool is_probe(const cJSON *record, const struct fg_bisect_range *range)
{
	return fg_map_finds(&range->hashes, fg_json_text(record, "commit")) != FG_NONE &&
	       FG_EQUALS_ANY(fg_json_text(record, "outcome"), "pass", "fail", "skip");
}

/* A line without its end was being written when the program was killed, and is dropped. */
static void read_probes(const char *path, const struct fg_bisect_range *range,
			const char *fingerprint, bool fresh, fg_record_list *records)
{
	struct fg_lines in;

	fg_lines_open(&in, path);
	while (fg_lines_next(&in) && (in.number == 1 || (!fresh && !in.unfinished))) {
		cJSON *record = fg_jsonl_parse(&in);

		if (in.number == 1 && !fg_json_is(record, "kind", KIND))
			fg_die("%s is not a log of fg-bisect; give --log another file", path);
		if (in.number == 1 && !fresh)
			check_header(&in, record, range, fingerprint);
		if (in.number == 1 || !*fg_trim(in.text))
			cJSON_Delete(record);
		else if (is_probe(record, range))
			FG_PUSH(*records, record);
		else
			fg_lines_die(&in, "not a probe of this search; delete the line, or give "
					  "--fresh to start again");
	}
	fg_lines_close(&in);
}

static void truncate_to(const struct fg_probe_log *log, size_t length)
{
	if (ftruncate(log->fd, (off_t)length) != 0)
		fg_die_errno("cannot write %s", log->path);
}

static void drop_torn_line(const struct fg_probe_log *log)
{
	struct fg_buf all = { 0 };

	fg_read_file(log->path, &all);
	size_t whole = all.length;

	while (whole && all.data[whole - 1] != '\n')
		whole--;
	truncate_to(log, whole);
	fg_buf_release(&all);
}

static void start_log(const struct fg_probe_log *log, const struct fg_bisect_range *range,
		      const char *fingerprint)
{
	cJSON *header = fg_record_new(KIND);

	fg_json_set_count(header, "v", VERSION);
	fg_json_set_text(header, "good", range->good);
	fg_json_set_text(header, "bad", range->bad);
	fg_json_set_text(header, "trial", fingerprint);
	truncate_to(log, 0);
	fg_probe_log_add(log, header);
	cJSON_Delete(header);
}

/* If nothing ever ran, the machine was at fault and may be fixed now, so the log is discarded. */
static bool holds_a_run(const fg_record_list *records)
{
	for (size_t i = 0; i < records->count; i++)
		if (!fg_json_is(records->items[i], "outcome", "skip"))
			return true;
	return false;
}

void fg_probe_log_open(struct fg_probe_log *log, const char *path,
		       const struct fg_bisect_range *range, const char *fingerprint, bool fresh,
		       fg_record_list *records)
{
	*log = (struct fg_probe_log){ .path = path ? fg_strdup(path)
						   : default_path(range, fingerprint),
				      .at_default_path = !path };
	fg_make_parent(log->path);
	const char *problem = open_and_lock(log);

	if (problem && !log->at_default_path)
		fg_die("cannot keep a log in %s: %s", log->path, problem);
	if (problem) {
		fg_warn("this search cannot be resumed, for want of %s: %s", log->path, problem);
		if (log->fd >= 0)
			close(log->fd);
		log->fd = -1;
		return;
	}
	if (!fresh || !log->at_default_path)
		read_probes(log->path, range, fingerprint, fresh, records);
	if (holds_a_run(records)) {
		drop_torn_line(log);
		return;
	}
	fg_record_list_release(records);
	start_log(log, range, fingerprint);
}

void fg_probe_log_add(const struct fg_probe_log *log, const cJSON *record)
{
	struct fg_buf line = { 0 };

	fg_buf_add_json(&line, record);
	fg_buf_addc(&line, '\n');
	if (log->fd >= 0)
		fg_write_all(log->fd, log->path, line.data, line.length);
	fg_buf_release(&line);
}

void fg_probe_log_close(struct fg_probe_log *log, bool over)
{
	if (log->fd >= 0 && log->at_default_path && over)
		unlink(log->path);
	if (log->fd >= 0)
		close(log->fd);
	free(log->path);
}
