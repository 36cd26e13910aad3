#include "reports/discover/walk.h"

#include "base/glob.h"
#include "io/archive.h"
#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FOLDER_LIMIT = 100 };

/* So much of a report in an archive or a pipe is copied, for another thread to parse. */
enum { READ_AHEAD = 16 << 20 };

static const char empty_file[] = "the file is empty; did its run finish?";

struct search {
	const struct fg_walk *walk;
	struct fg_read_queue *queue;
	struct fg_buf path;
	size_t named_length; /* of the start of `path` that the user gave */
	long seen;	     /* reports, good or bad */
	long unread;	     /* those of them that were found, and have an unknown format */
	FG_ARRAY(struct stat) folders;	      /* those that we are inside */
	struct fg_archive *archive;	      /* the innermost that we are inside, or NULL */
	FG_ARRAY(struct fg_read_task *) held; /* while the archive may yet prove to be a bomb */
	struct fg_bazel_status bazel;	      /* the last that was read */
	struct fg_buf bazel_report;	      /* the path of the report that it describes */
};

static bool may_be_bomb(const struct search *search)
{
	return search->archive && fg_archive_may_be_bomb(search->archive);
}

static void release_held(struct search *search)
{
	bool bomb = search->archive && fg_archive_excess(search->archive);

	for (size_t i = 0; i < search->held.count; i++)
		if (bomb)
			fg_read_task_free(search->held.items[i]);
		else
			fg_read_queue_add(search->queue, search->held.items[i]);
	search->held.count = 0;
}

/* Parsing what a bomb gives before it passes the limit would take seconds, so that has to wait. */
static void enqueue(struct search *search, struct fg_read_task *task)
{
	FG_PUSH(search->held, task);
	if (!may_be_bomb(search))
		release_held(search);
}

static struct fg_read_task *new_task(struct search *search)
{
	struct fg_read_task *task = fg_read_task_new(search->walk);

	search->seen++;
	task->path = fg_strdup(search->path.data);
	task->named_length = search->named_length;
	return task;
}

static void visit_failed(struct search *search, const char *problem)
{
	struct fg_read_task *task = new_task(search);

	task->problem = fg_strdup(problem);
	enqueue(search, task);
}

static void visit_report(struct search *search, struct fg_stream *in, int seekable, int format)
{
	struct fg_read_task *task = new_task(search);
	struct stat status;

	task->format = format;
	if (fg_equal(task->path, fg_buf_text(&search->bazel_report)))
		task->bazel = search->bazel;
	if (seekable >= 0 && !in->ended && !fstat(seekable, &status)) {
		task->fd = fcntl(seekable, F_DUPFD_CLOEXEC, 0);
		task->size = (size_t)status.st_size;
	}
	do {
		fg_buf_add(&task->bytes, in->next, (size_t)(in->end - in->next));
		in->next = in->end;
	} while (task->fd < 0 && (task->bytes.length < READ_AHEAD || may_be_bomb(search)) &&
		 fg_stream_peek(in, 1));
	if (in->problem)
		task->problem = fg_strdup(in->problem);
	else if (task->fd < 0 && !in->ended)
		task->rest = in;
	task->size = FG_MAX(task->size, task->bytes.length);
	enqueue(search, task);
}

static void visit_stream(struct search *search, struct fg_stream *in, int seekable, bool named);

/* Names that start with a dot are passed over, as in folders; macOS adds one for each file. */
static void visit_member(struct search *search, struct fg_archive *archive, bool named)
{
	const char *name = archive->name;
	size_t length = search->path.length;
	long seen = search->seen;

	if (!name) {
		visit_stream(search, &archive->member, -1, named);
	} else if (*fg_file_name(name) != '.') {
		fg_buf_addf(&search->path, "/%.4096s", name + (fg_starts_with(name, "./") ? 2 : 0));
		fg_archive_charge(archive, search->path.length);
		visit_stream(search, &archive->member, -1, false);
	}
	fg_archive_skip_member(archive);
	if (archive->member.problem && seen == search->seen)
		visit_failed(search, archive->member.problem);
	fg_buf_cut(&search->path, length);
}

/* Returns false if the stream is neither an archive nor compressed. */
static bool visit_archive(struct search *search, struct fg_stream *in, int seekable, bool named)
{
	struct fg_archive archive, *outer = search->archive;

	if (outer)
		fg_archive_open_member(&archive, outer);
	else
		fg_archive_open(&archive, in, seekable, FG_ARCHIVE_ALLOWANCE);
	search->archive = &archive;
	while (fg_archive_next(&archive) && !archive.is_plain)
		visit_member(search, &archive, named);
	if (archive.problem || archive.is_empty)
		visit_failed(search, archive.problem ? archive.problem : empty_file);
	if (!outer)
		release_held(search);
	search->archive = outer;
	/* A limit is the outermost archive's, so that is what the one message names. */
	if (!outer && fg_archive_excess(&archive))
		visit_failed(search, fg_archive_excess(&archive));
	fg_archive_close(&archive);
	return !archive.is_plain;
}

/*
 * A file that was `named` must hold a report. One that was only found may be anything, unless its
 * extension promises a report.
 */
static void visit_other(struct search *search, struct fg_stream *in, int seekable, bool named)
{
	size_t length = fg_archive_stem_length(search->path.data, search->path.length);
	bool promised = fg_formats_by_extension(search->path.data, length) != FG_NO_FORMAT;
	bool may_be_archive = named || length < search->path.length;

	/* Allure has a file for each test, and a run that is killed can leave one empty. */
	promised |=
		in->next == in->end && fg_glob_match("*-*-*-*-*-result.json", search->path.data);
	if (!may_be_archive && !promised)
		return;
	if (in->next == in->end) {
		visit_failed(search, empty_file);
	} else if (!may_be_archive || !visit_archive(search, in, seekable, named)) {
		if (named || promised)
			visit_failed(
				search,
				"this is no test report or archive, or is cut off at its start");
	}
}

/* In a folder, and in an archive that is sorted, it comes just before its report. */
static void visit_bazel_status(struct search *search, struct fg_stream *in)
{
	search->bazel = fg_bazel_status_read(in);
	fg_buf_set(&search->bazel_report, search->path.data);
	fg_buf_cut(&search->bazel_report, search->path.length - strlen(FG_BAZEL_STATUS_FILE));
	fg_buf_adds(&search->bazel_report, "test.xml");
}

/* `seekable` is the stream's descriptor if it is a regular file, or else -1. */
static void visit_stream(struct search *search, struct fg_stream *in, int seekable, bool named)
{
	int format = fg_formats_detect(in);

	search->unread += format == FG_UNKNOWN_FORMAT && !named;
	if (format != FG_NO_FORMAT)
		visit_report(search, in, seekable, format);
	else if (in->problem)
		visit_failed(search, in->problem);
	else if (!named && fg_equal(fg_file_name(search->path.data), FG_BAZEL_STATUS_FILE))
		visit_bazel_status(search, in);
	else if (!fg_formats_is_xml(in))
		visit_other(search, in, seekable, named);
	else if (named)
		visit_failed(search,
			     "this XML is no test report of those in flakeguard-reports(5)");
}

static void visit_file(struct search *search, int fd, bool regular, bool named)
{
	struct fg_stream in = fg_stream_of_fd(&fd);

	visit_stream(search, &in, regular ? fd : -1, named);
	fg_stream_release(&in);
}

static void visit_path(struct search *search, bool named);

static void visit_folder(struct search *search, const struct stat *status)
{
	size_t length = search->path.length;
	fg_strings names = { 0 };

	/* Links are followed, since Bazel's folder of logs is one, but not round in a circle. */
	for (size_t i = 0; i < search->folders.count; i++)
		if (search->folders.items[i].st_ino == status->st_ino &&
		    search->folders.items[i].st_dev == status->st_dev)
			return;
	if (search->folders.count == FOLDER_LIMIT) {
		visit_failed(search, "folders are nested over 100 deep");
		return;
	}
	FG_PUSH(search->folders, *status);
	fg_list_folder(search->path.data, &names);
	for (size_t i = 0; i < names.count; i++) {
		fg_buf_addf(&search->path, "/%s", names.items[i]);
		visit_path(search, false);
		fg_buf_cut(&search->path, length);
	}
	search->folders.count--;
	fg_strings_release(&names);
}

/* What a link such as "latest" leads to is read where it really is, and must not count twice. */
static bool leads_inside(const struct search *search)
{
	char *named = fg_strndup(search->path.data, search->named_length);
	char *root = realpath(named, NULL), *target = realpath(search->path.data, NULL);
	bool inside = root && target && fg_path_is_below(target, root) &&
		      !strstr(target + strlen(root), "/.");

	free(named);
	free(root);
	free(target);
	return inside;
}

static void visit_path(struct search *search, bool named)
{
	struct stat status;
	int failed = lstat(search->path.data, &status);

	if (!failed && S_ISLNK(status.st_mode)) {
		if (!named && leads_inside(search))
			return;
		failed = stat(search->path.data, &status);
	}
	if (failed) {
		if (named || fg_has_extension(search->path.data, search->path.length, ".xml"))
			visit_failed(search, strerror(errno));
		return;
	}
	if (!named && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
		return;
	if (S_ISREG(status.st_mode) && search->walk->is_known &&
	    search->walk->is_known(search->walk->context, search->path.data, search->named_length,
				   &status)) {
		search->seen++;
		return;
	}
	int fd = open(search->path.data, O_RDONLY | O_CLOEXEC);

	if (fd < 0) {
		visit_failed(search, strerror(errno));
		return;
	}
	if (S_ISDIR(status.st_mode))
		visit_folder(search, &status);
	else
		visit_file(search, fd, S_ISREG(status.st_mode), named);
	close(fd);
}

void fg_walk_queued(const struct fg_walk *walk, const char *path, struct fg_read_queue *queue)
{
	struct search search = { .walk = walk, .queue = queue };
	bool standard = fg_equal(path, "-");

	fg_buf_adds(&search.path, standard ? FG_STANDARD_INPUT : path);
	while (search.path.length > 1 && fg_ends_with(search.path.data, "/"))
		fg_buf_cut(&search.path, search.path.length - 1);
	search.named_length = search.path.length;
	if (standard)
		visit_file(&search, STDIN_FILENO, false, true);
	else
		visit_path(&search, true);
	if (search.seen == search.unread)
		visit_failed(&search, "found no test report in it");
	free(search.folders.items);
	free(search.held.items);
	fg_buf_release(&search.bazel_report);
	fg_buf_release(&search.path);
}

void fg_walk(const struct fg_walk *walk, const char *path)
{
	struct fg_read_queue *queue = fg_read_queue_start(1);

	fg_walk_queued(walk, path, queue);
	fg_read_queue_end(queue);
}
