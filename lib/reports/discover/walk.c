#include "reports/discover/walk.h"

#include "io/files.h"
#include "reports/discover/search.h"
#include "reports/xml.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	FOLDER_LIMIT = 100,
	READ_AHEAD =
		16 << 20, /* of a report in an archive or a pipe, for another thread to parse */
};

static struct fg_finding *new_finding(struct fg_report_search *search)
{
	struct fg_finding *finding = fg_finding_new(search->walk);

	search->seen++;
	finding->path = fg_strdup(search->path.data);
	finding->named_length = search->named_length;
	return finding;
}

void fg_visit_failed(struct fg_report_search *search, const char *problem)
{
	struct fg_finding *finding = new_finding(search);

	finding->problem = fg_strdup(problem);
	fg_hand_over(search, finding);
}

static bool has_suffix(const char *name, size_t length, const char *suffix)
{
	size_t size = strlen(suffix);

	return length > size && !strncasecmp(name + length - size, suffix, size);
}

size_t fg_unpacked_length(const char *name, size_t length)
{
	static const char *const suffixes[] = { ".gz",	".bz2", ".xz",	".zst", ".tgz",
						".txz", ".tar", ".zip", ".7z" };

	for (size_t i = 0; i < FG_LENGTH(suffixes); i++)
		if (has_suffix(name, length, suffixes[i]))
			length -= strlen(suffixes[i]);
	return length;
}

static ssize_t read_file(struct fg_stream *in, char *into, size_t room)
{
	return fg_stream_read_fd(in, *(int *)in->source, into, room);
}

static void visit_report(struct fg_report_search *search, struct fg_stream *in, int seekable,
			 const struct fg_reader *format)
{
	struct fg_finding *finding = new_finding(search);
	struct stat status;

	finding->format = format;
	if (seekable >= 0 && !in->ended && !fstat(seekable, &status)) {
		finding->fd = fcntl(seekable, F_DUPFD_CLOEXEC, 0);
		finding->size = (size_t)status.st_size;
	}
	do {
		fg_buf_add(&finding->bytes, in->next, (size_t)(in->end - in->next));
		in->next = in->end;
	} while (finding->fd < 0 &&
		 (finding->bytes.length < READ_AHEAD || fg_may_be_bomb(&search->unpacking)) &&
		 fg_stream_peek(in, 1));
	if (in->problem)
		finding->problem = fg_strdup(in->problem);
	else if (finding->fd < 0 && !in->ended)
		finding->rest = in;
	finding->size = FG_MAX(finding->size, finding->bytes.length);
	fg_hand_over(search, finding);
}

/* What was `named` must hold a report. What was only found may be anything, unless its suffix
 * promises one. */
static void visit_other(struct fg_report_search *search, struct fg_stream *in, int seekable,
			bool named)
{
	size_t length = fg_unpacked_length(search->path.data, search->path.length);
	bool promised = has_suffix(search->path.data, length, ".xml") ||
			has_suffix(search->path.data, length, ".trx") ||
			has_suffix(search->path.data, length, ".tap");
	bool may_be_archive = named || length < search->path.length;

	if (!may_be_archive && !promised)
		return;
	if (in->next == in->end) {
		fg_visit_failed(search, "the file is empty; did its run finish?");
	} else if (!may_be_archive || !fg_visit_archive(search, in, seekable, named)) {
		if (named || promised)
			fg_visit_failed(
				search,
				"this is no test report or archive, or is cut off at its start");
	}
}

void fg_visit_stream(struct fg_report_search *search, struct fg_stream *in, int seekable,
		     bool named)
{
	const struct fg_reader *format = fg_reader_for(in);

	if (format)
		visit_report(search, in, seekable, format);
	else if (in->problem)
		fg_visit_failed(search, in->problem);
	else if (!*fg_xml_root(in).text)
		visit_other(search, in, seekable, named);
	else if (named)
		fg_visit_failed(
			search,
			"this XML is no test report: it is not JUnit, TRX, NUnit 3 or xUnit.net");
}

static void visit_file(struct fg_report_search *search, int fd, bool regular, bool named)
{
	struct fg_stream in = { .read = read_file, .source = &fd };

	fg_visit_stream(search, &in, regular ? fd : -1, named);
	fg_stream_release(&in);
}

static void visit_path(struct fg_report_search *search, bool named);

static void visit_folder(struct fg_report_search *search, const struct stat *status)
{
	size_t length = search->path.length;
	fg_strings names = { 0 };

	/* Links are followed, since Bazel's folder of logs is one, but not round in a circle. */
	for (size_t i = 0; i < search->folders.count; i++)
		if (search->folders.items[i].st_ino == status->st_ino &&
		    search->folders.items[i].st_dev == status->st_dev)
			return;
	if (search->folders.count == FOLDER_LIMIT) {
		fg_visit_failed(search, "folders are nested over 100 deep");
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
static bool leads_inside(const struct fg_report_search *search)
{
	char *named = fg_strndup(search->path.data, search->named_length);
	char *root = realpath(named, NULL), *target = realpath(search->path.data, NULL);
	bool inside = root && target && fg_starts_with(target, root) &&
		      target[strlen(root)] == '/' && !strstr(target + strlen(root), "/.");

	free(named);
	free(root);
	free(target);
	return inside;
}

static void visit_path(struct fg_report_search *search, bool named)
{
	struct stat status;
	int failed = lstat(search->path.data, &status);

	if (!failed && S_ISLNK(status.st_mode)) {
		if (!named && leads_inside(search))
			return;
		failed = stat(search->path.data, &status);
	}
	if (failed) {
		if (named || has_suffix(search->path.data, search->path.length, ".xml"))
			fg_visit_failed(search, strerror(errno));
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
		fg_visit_failed(search, strerror(errno));
		return;
	}
	if (S_ISDIR(status.st_mode))
		visit_folder(search, &status);
	else
		visit_file(search, fd, S_ISREG(status.st_mode), named);
	close(fd);
}

void fg_walk_ahead(const struct fg_walk *walk, const char *path, struct fg_backlog *backlog)
{
	struct fg_report_search search = { .walk = walk, .backlog = backlog };
	bool standard = fg_equal(path, "-");

	fg_buf_adds(&search.path, standard ? FG_STANDARD_INPUT : path);
	while (search.path.length > 1 && fg_ends_with(search.path.data, "/"))
		fg_buf_cut(&search.path, search.path.length - 1);
	search.named_length = search.path.length;
	if (standard)
		visit_file(&search, STDIN_FILENO, false, true);
	else
		visit_path(&search, true);
	if (!search.seen)
		fg_visit_failed(&search, "found no test report in it");
	free(search.folders.items);
	fg_buf_release(&search.path);
}

void fg_walk(const struct fg_walk *walk, const char *path)
{
	struct fg_backlog *backlog = fg_backlog_start(1);

	fg_walk_ahead(walk, path, backlog);
	fg_backlog_end(backlog);
}
