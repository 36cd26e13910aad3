/*
 * A tracker and a code host held in memory, behind the interfaces of lib/remote. It is also the
 * smallest example of how to implement them. The functions named person_* do what people would.
 */
#ifndef FG_TESTS_MEMORY_SERVICE_H
#define FG_TESTS_MEMORY_SERVICE_H

#include "act/act.h"
#include "base/text.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

/* The ways in which trackers make ids. */
enum id_style {
	SHARED_NUMBERS,	  /* one sequence, as on GitHub */
	SEPARATE_NUMBERS, /* one for issues and one for changes, as on GitLab */
	FALLING_TEXT,	  /* "FG-99", then "FG-98" */
	ID_STYLES
};

struct memory_file {
	const char *path, *text;
};

typedef FG_LIST(struct memory_file) memory_commit;

struct memory_branch {
	const char *name;
	long tip, fork; /* numbers of commits */
};

struct memory_ticket {
	struct fg_ticket ticket; /* only what a tracker itself knows, with no marker */
	const char *closer, *branch, *base;
	fg_text_list comments;
	bool deleted;
};

/* Zero it, set `style`, and call memory_service(). Release `arena` at the end. */
struct memory {
	enum id_style style;
	long writes, opened[FG_TICKET_KINDS];
	fg_time clock;
	FG_LIST(struct memory_ticket) tickets; /* oldest first */
	FG_LIST(memory_commit) commits;
	FG_LIST(struct memory_branch) branches;
	struct fg_arena arena;
};

#define UNUSED __attribute__((unused))
#define NO_ERROR UNUSED struct fg_remote_error *error

static struct memory_ticket *memory_find(struct memory *m, const struct fg_ticket_id *id)
{
	for (size_t i = 0; i < m->tickets.count; i++)
		if (fg_ticket_id_equal(&m->tickets.items[i].ticket.id, id))
			return &m->tickets.items[i];
	fail_msg("there is no ticket %s of kind %d", id->text, id->kind);
	abort();
}

static struct fg_ticket memory_read(struct memory *m, const struct memory_ticket *held)
{
	struct fg_ticket ticket = held->ticket;

	assert_int_equal(fg_ticket_read_body(&ticket, held->closer, &m->arena), FG_MARKER_VERSION);
	return ticket;
}

/* Newest first, since the order must not matter. */
static bool memory_list(void *self, fg_tickets *tickets, NO_ERROR)
{
	struct memory *m = self;

	for (size_t i = m->tickets.count; i--;)
		if (!m->tickets.items[i].deleted)
			FG_PUSH(*tickets, memory_read(m, &m->tickets.items[i]));
	return true;
}

static bool memory_look_up(void *self, const struct fg_ticket_id *id,
			   struct fg_tracker_lookup *result, NO_ERROR)
{
	bool gone = memory_find(self, id)->deleted;

	*result = (struct fg_tracker_lookup){ gone ? FG_TRACKER_GONE : FG_TRACKER_PRESENT, "" };
	return true;
}

static const char *memory_user(UNUSED void *self)
{
	return "";
}

static struct memory_ticket *memory_open(struct memory *m, enum fg_ticket_kind kind,
					 const char *body, struct fg_ticket *ticket)
{
	struct memory_ticket held = { fg_ticket_new(FG_TICKET_UNKNOWN), "", "", "", { 0 }, false };
	long number = ++m->opened[m->style == SEPARATE_NUMBERS ? kind : 0];

	held.ticket.id = fg_ticket_id(kind, m->style == FALLING_TEXT ? 0 : number,
				      fg_arena_format(&m->arena, "FG-%ld", 100 - number));
	held.ticket.url =
		fg_arena_format(&m->arena, "https://tracker.example/%zu", m->tickets.count + 1);
	held.ticket.body = fg_arena_strdup(&m->arena, body);
	held.ticket.created = m->clock++;
	held.ticket.labelled = held.ticket.ours = true;
	FG_LIST_ADD(&m->arena, m->tickets, held);
	m->writes++;
	*ticket = memory_read(m, &held);
	return &m->tickets.items[m->tickets.count - 1];
}

static bool memory_open_issue(void *self, UNUSED const char *title, const char *body,
			      UNUSED const char *const *labels, struct fg_ticket *ticket, NO_ERROR)
{
	return memory_open(self, FG_TICKET_KIND_ISSUE, body, ticket);
}

static void memory_set_state(struct memory *m, struct memory_ticket *held,
			     enum fg_ticket_state state, const char *by)
{
	held->ticket.state = state;
	held->ticket.closed = state == FG_TICKET_OPEN ? FG_NO_TIME : m->clock++;
	held->closer = by;
}

static bool memory_update(void *self, struct fg_ticket *ticket, const char *body,
			  enum fg_ticket_state state, NO_ERROR)
{
	struct memory *m = self;
	struct memory_ticket *held = memory_find(m, &ticket->id);

	held->ticket.body = fg_arena_strdup(&m->arena, body);
	memory_set_state(m, held, state, "");
	m->writes++;
	*ticket = memory_read(m, held);
	return true;
}

static bool memory_comment_once(void *self, const struct fg_ticket_id *id, const char *text,
				NO_ERROR)
{
	struct memory *m = self;
	fg_text_list *comments = &memory_find(m, id)->comments;

	for (size_t i = 0; i < comments->count; i++)
		if (!strncmp(comments->items[i], text, strcspn(text, "\n")))
			return true;
	FG_LIST_ADD(&m->arena, *comments, fg_arena_strdup(&m->arena, text));
	m->writes++;
	return true;
}

static bool memory_add_label(void *self, const struct fg_ticket_id *id, UNUSED const char *label,
			     NO_ERROR)
{
	return memory_find(self, id);
}

static struct memory_branch *memory_branch(struct memory *m, const char *name)
{
	for (size_t i = 0; i < m->branches.count; i++)
		if (fg_equal(m->branches.items[i].name, name))
			return &m->branches.items[i];
	return NULL;
}

/* `ref` is a branch's name or a commit's number. */
static long memory_resolve(struct memory *m, const char *ref)
{
	const struct memory_branch *branch = memory_branch(m, ref);

	return branch ? branch->tip : strtol(ref, NULL, 10);
}

static const char *memory_text(const memory_commit *commit, const char *path)
{
	for (size_t i = 0; i < commit->count; i++)
		if (fg_equal(commit->items[i].path, path))
			return commit->items[i].text;
	return NULL;
}

/* Adds a commit that writes or deletes one file, and returns its number. */
static long memory_edit(struct memory *m, long parent, const char *path, const char *text)
{
	memory_commit old = m->commits.items[parent], commit = { 0 };

	for (size_t i = 0; i < old.count; i++)
		if (!fg_equal(old.items[i].path, path))
			FG_LIST_ADD(&m->arena, commit, old.items[i]);
	if (text)
		FG_LIST_ADD(&m->arena, commit,
			    (struct memory_file){ fg_arena_strdup(&m->arena, path),
						  fg_arena_strdup(&m->arena, text) });
	FG_LIST_ADD(&m->arena, m->commits, commit);
	return (long)m->commits.count - 1;
}

static bool memory_default_branch(UNUSED void *self, char **name, NO_ERROR)
{
	*name = fg_strdup("main");
	return true;
}

static bool memory_branch_tip(void *self, const char *name, char **commit, NO_ERROR)
{
	const struct memory_branch *branch = memory_branch(self, name);

	*commit = branch ? fg_format("%ld", branch->tip) : NULL;
	return true;
}

static bool memory_read_file(void *self, const char *path, const char *ref, char **text, NO_ERROR)
{
	struct memory *m = self;
	const char *found = memory_text(&m->commits.items[memory_resolve(m, ref)], path);

	*text = found ? fg_strdup(found) : NULL;
	return true;
}

static bool memory_read_tree(void *self, const char *path, const char *commit,
			     bool (*ignore)(const char *name), fg_repo_files *files, NO_ERROR)
{
	struct memory *m = self;
	memory_commit tree = m->commits.items[memory_resolve(m, commit)];

	for (size_t i = 0; i < tree.count; i++) {
		const struct memory_file *file = &tree.items[i];

		if (fg_starts_with(file->path, path) && !ignore(strrchr(file->path, '/') + 1))
			FG_PUSH(*files, (struct fg_repo_file){ fg_strdup(file->path),
							       fg_strdup(file->text) });
	}
	return true;
}

static bool memory_create_branch(void *self, const char *name, const char *commit, NO_ERROR)
{
	struct memory *m = self;
	long tip = memory_resolve(m, commit);

	assert_null(memory_branch(m, name));
	FG_LIST_ADD(&m->arena, m->branches,
		    (struct memory_branch){ fg_arena_strdup(&m->arena, name), tip, tip });
	return true;
}

static bool memory_push(void *self, const struct fg_code_host_push *push,
			struct fg_remote_error *error)
{
	struct memory *m = self;

	if (push->force)
		memory_create_branch(m, push->branch, push->parent, error);
	struct memory_branch *branch = memory_branch(m, push->branch);

	assert_int_equal(branch->tip, memory_resolve(m, push->parent));
	for (size_t i = 0; i < push->files->count; i++)
		branch->tip = memory_edit(m, branch->tip, push->files->items[i].path,
					  push->files->items[i].text);
	m->writes++;
	return true;
}

static bool memory_find_change(void *self, const char *branch, struct fg_ticket *found, NO_ERROR)
{
	struct memory *m = self;

	for (size_t i = 0; i < m->tickets.count; i++)
		if (fg_equal(m->tickets.items[i].branch, branch))
			*found = m->tickets.items[i].ticket;
	return true;
}

static bool memory_open_change(void *self, const struct fg_code_host_change *change,
			       struct fg_ticket *ticket, NO_ERROR)
{
	struct memory *m = self;
	struct memory_ticket *held = memory_open(m, FG_TICKET_KIND_CHANGE, change->body, ticket);

	held->branch = memory_branch(m, change->branch)->name;
	held->base = memory_branch(m, change->base)->name;
	return true;
}

/* An empty repository whose default branch is "main". */
static struct fg_act_service memory_service(struct memory *m)
{
	static const char *const codeowners_paths[] = { "CODEOWNERS", NULL };

	FG_LIST_ADD(&m->arena, m->commits, (memory_commit){ 0 });
	memory_create_branch(m, "main", "0", NULL);
	return (struct fg_act_service){
		.tracker = { .self = m,
			     .name = "Memory",
			     .project = "acme/shop",
			     .id_prefix = { "#", "!" },
			     .change_noun = "merge request",
			     .body_limit = 65000,
			     .list = memory_list,
			     .look_up = memory_look_up,
			     .user = memory_user },
		.host = { .self = m,
			  .codeowners_paths = codeowners_paths,
			  .default_branch = memory_default_branch,
			  .branch_tip = memory_branch_tip,
			  .read_file = memory_read_file,
			  .read_tree = memory_read_tree },
		.tracker_writer = { m, memory_open_issue, memory_update, memory_comment_once,
				    memory_add_label },
		.host_writer = { m, memory_create_branch, memory_push, NULL, memory_find_change,
				 memory_open_change },
	};
}

/* Each of these takes a ticket's place in the order of opening, from 1. */

static void person_closes(struct memory *m, int place)
{
	memory_set_state(m, &m->tickets.items[place - 1], FG_TICKET_CLOSED, "ann");
}

static void person_reopens(struct memory *m, int place)
{
	memory_set_state(m, &m->tickets.items[place - 1], FG_TICKET_OPEN, "");
}

static void person_supersedes(struct memory *m, int place)
{
	m->tickets.items[place - 1].ticket.superseded = true;
}

static void person_deletes(struct memory *m, int place)
{
	m->tickets.items[place - 1].deleted = true;
}

static void person_merges(struct memory *m, int place)
{
	struct memory_ticket *held = &m->tickets.items[place - 1];
	const struct memory_branch *branch = memory_branch(m, held->branch);
	struct memory_branch *base = memory_branch(m, held->base);
	memory_commit before = m->commits.items[branch->fork],
		      after = m->commits.items[branch->tip];

	for (size_t i = 0; i < before.count; i++)
		if (!memory_text(&after, before.items[i].path))
			base->tip = memory_edit(m, base->tip, before.items[i].path, NULL);
	for (size_t i = 0; i < after.count; i++)
		if (memory_text(&before, after.items[i].path) != after.items[i].text)
			base->tip =
				memory_edit(m, base->tip, after.items[i].path, after.items[i].text);
	memory_set_state(m, held, FG_TICKET_MERGED, "ann");
}

#endif
