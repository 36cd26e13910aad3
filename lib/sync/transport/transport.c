#include "sync/transport/transport.h"

#include "base/sha256.h"
#include "io/address.h"
#include "io/files.h"
#include "process/scratch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { TRIES = 4 };

static const struct fg_transport_kind *kind_of(const char *address)
{
	if (fg_starts_with(address, fg_rclone_transport.prefix))
		return &fg_rclone_transport;
	if (fg_starts_with(address, fg_git_transport.prefix) && !fg_starts_with(address, "git://"))
		return &fg_git_transport;
	return &fg_folder_transport;
}

void fg_transport_check_address(const char *address)
{
	const struct fg_transport_kind *kind = kind_of(address);
	const char *target = address + strlen(kind->prefix);
	char *shown = fg_address_shown(address, NULL);
	const char *rest = strchr(shown, ':');

	if (!*target || (*target == '-' && kind != &fg_folder_transport))
		fg_die("bad remote '%s': expected a folder, git:URL or rclone:TARGET", shown);
	if (kind == &fg_rclone_transport && *target != '/' && !strchr(target, ':'))
		fg_die("bad remote '%s': rclone would take it for a local folder; write "
		       "rclone:NAME:BUCKET/PATH, with a NAME from 'rclone config'",
		       shown);
	if (kind == &fg_folder_transport && fg_is_address(address)) {
		if (FG_STARTS_WITH_ANY(shown, "http", "ssh:", "git", "file:") ||
		    memchr(shown, '@', (size_t)(rest - shown)))
			fg_die("bad remote '%s': for a git repository, write git:%s", shown, shown);
		fg_die("bad remote '%s': a bucket is reached through rclone; write rclone:NAME:%s, "
		       "with a NAME from 'rclone config'",
		       shown, rest + strspn(rest, ":/"));
	}
	free(shown);
}

static const char *open_scratch;

static void remove_scratch(void)
{
	if (open_scratch)
		fg_scratch_remove(open_scratch);
	open_scratch = NULL;
}

void fg_transport_open(struct fg_transport *remote, const char *address, long timeout)
{
	fg_transport_check_address(address);
	*remote = (struct fg_transport){ .kind = kind_of(address), .timeout = timeout };
	remote->shown = fg_address_shown(address, &remote->secrets);
	remote->target = address + strlen(remote->kind->prefix);
	open_scratch = remote->scratch = fg_scratch_make();
	fg_at_die(remove_scratch);
	remote->in = fg_format("%s/in", remote->scratch);
	remote->out = fg_format("%s/out", remote->scratch);
}

void fg_transport_close(struct fg_transport *remote)
{
	remove_scratch();
	free(remote->shown);
	free(remote->scratch);
	free(remote->in);
	free(remote->out);
	fg_buf_release(&remote->problem);
	fg_strings_release(&remote->secrets);
	fg_strings_release(&remote->environment);
	fg_strings_release(&remote->staged);
}

void fg_transport_create(const struct fg_transport *remote)
{
	if (remote->kind == &fg_folder_transport && mkdir(remote->target, 0777) && errno != EEXIST)
		fg_die_errno("cannot make the remote %s", remote->shown);
}

/*
 * Call it before each try. Most failures pass at once: git could not lock a ref, or a file was
 * removed while it was being read.
 */
static bool may_try(struct fg_transport *remote, int tries)
{
	if (!tries) {
		remote->deadline = fg_process_clock() + (double)remote->timeout;
		return true;
	}
	if (tries == TRIES || fg_process_clock() >= remote->deadline)
		return false;
	nanosleep(&(struct timespec){ .tv_nsec = (20000 + fg_transport_now() % 40000) * 1000 *
						 tries * tries },
		  NULL);
	return true;
}

static _Noreturn void give_up(const struct fg_transport *remote, const char *verb)
{
	fg_die("cannot %s the remote %s: %s", verb, remote->shown, fg_buf_text(&remote->problem));
}

static fg_strings keep_valid(fg_strings *found, const char *area)
{
	fg_strings paths = { 0 };
	struct fg_file_id id;

	fg_strings_sort(found);
	for (size_t i = 0; i < found->count; i++)
		if (fg_file_id_parse(found->items[i], &id) &&
		    (!area || fg_path_inside(found->items[i], area)) &&
		    (!i || !fg_equal(found->items[i - 1], found->items[i])))
			fg_strings_add(&paths, found->items[i]);
	fg_strings_release(found);
	return paths;
}

fg_strings fg_transport_list(struct fg_transport *remote, const char *area)
{
	for (int tries = 0; may_try(remote, tries); tries++) {
		fg_strings found = { 0 };

		if (remote->kind->list(remote, area, &found))
			return keep_valid(&found, area);
		fg_strings_release(&found);
	}
	give_up(remote, "read");
}

static void get(struct fg_transport *remote, const char *area, const fg_strings *paths)
{
	for (int tries = 0; may_try(remote, tries); tries++)
		if (remote->kind->get(remote, area, paths))
			return;
	give_up(remote, "read");
}

void fg_transport_get(struct fg_transport *remote, const fg_strings *paths)
{
	if (paths->count)
		get(remote, NULL, paths);
}

fg_strings fg_transport_get_area(struct fg_transport *remote, const char *area)
{
	char *folder = fg_transport_local_path(remote, area);
	fg_strings names = { 0 }, found = { 0 };

	fg_make_folder(folder);
	get(remote, area, &names);
	fg_list_folder(folder, &names);
	for (size_t i = 0; i < names.count; i++)
		FG_PUSH(found, fg_format("%s/%s", area, names.items[i]));
	fg_strings_release(&names);
	free(folder);
	return keep_valid(&found, area);
}

enum fg_fetched fg_transport_fetched(const struct fg_transport *remote, const char *path)
{
	char *local = fg_transport_local_path(remote, path);
	enum fg_fetched state = FG_NOT_FETCHED;

	if (fg_is_file(local))
		state = fg_equal(fg_sha256_file(local).hex, fg_file_id_of(path).hash)
				? FG_FETCHED_WHOLE
				: FG_FETCHED_DAMAGED;
	free(local);
	return state;
}

void fg_transport_stage(struct fg_transport *remote, const char *path, const struct fg_buf *bytes)
{
	fg_transport_write(remote->out, path, fg_buf_text(bytes), bytes->length);
	fg_strings_add(&remote->staged, path);
}

void fg_transport_put(struct fg_transport *remote)
{
	for (int tries = 0; remote->staged.count; tries++) {
		if (!may_try(remote, tries))
			give_up(remote, "write to");
		if (remote->kind->put(remote))
			fg_strings_release(&remote->staged);
	}
	fg_scratch_remove(remote->out);
}

bool fg_transport_remove(struct fg_transport *remote, const fg_strings *paths)
{
	for (int tries = 0; may_try(remote, tries); tries++)
		if (!paths->count || remote->kind->remove(remote, paths))
			return true;
	fg_warn("warning: cannot remove old files from the remote %s: %s", remote->shown,
		fg_buf_text(&remote->problem));
	return false;
}
