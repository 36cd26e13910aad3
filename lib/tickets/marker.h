/*
 * The marker: JSON in a hidden comment at the top of each ticket's body. It proves that the ticket
 * is ours, and holds all that we must remember about it, so a lost store causes no duplicates.
 * flakeguard-tickets(5) describes the format. To add a key, add a member here and a row to the
 * table in marker.c, and to the one in ticket.c if the gate needs the key.
 */
#ifndef FG_TICKETS_MARKER_H
#define FG_TICKETS_MARKER_H

#include "records/schema.h"

enum fg_ticket_type {
	FG_TICKET_ISSUE,      /* reports a break */
	FG_TICKET_TRACKING,   /* an issue that tracks a flake */
	FG_TICKET_QUARANTINE, /* a pull request that puts tests on the quarantine list */
	FG_TICKET_RELEASE,    /* a pull request that takes tests off it */
	FG_TICKET_LOG,	      /* an issue for one signature of failed jobs' logs */
	FG_TICKET_REVIEW,     /* the one issue that lists what a person should look at */
	FG_TICKET_DIGEST,     /* the one issue that holds the weekly digest */
	FG_TICKET_UNKNOWN,    /* a type that this release does not know, and leaves alone */
	FG_TICKET_TYPES
};

extern const char *const fg_ticket_type_names[FG_TICKET_TYPES];

enum fg_ticket_type fg_ticket_type_named(const char *name);

/* A CI run that a ticket refers to. */
struct fg_marker_run {
	const char *commit, *run;
	fg_time time;
};

/* What a ticket remembers of the flakes that fg-screen saw. */
struct fg_marker_screen {
	fg_text_list signatures; /* of the failures that it has reported */
	fg_time last_flake;
	fg_time told;	   /* when it last reported a flake */
	fg_time closed;	   /* when we closed it; a later flake clears this */
	bool opened;	   /* it was opened for a screened flake, and not from the history */
	bool relapsed;	   /* the test has flaked again after a close */
	const char *suite; /* the suite whose green runs may close it */
};

/* What the issue for a log signature remembers. */
struct fg_marker_log {
	fg_time last;	 /* its latest failure */
	const char *job; /* a hash of that job's workflow and cell */
	fg_time closed, reopened;
};

/* Set by the request that closes the ticket, which tells our close from a person's. */
struct fg_marker_ended {
	fg_time as_of;
	const char *by; /* the token's user, if it has one */
};

/*
 * Text that is absent is "", and a time that is absent is FG_NO_TIME. All times are those of the
 * evidence (a record's `as_of`), not of the clock. A marker owns nothing, and may be copied.
 */
struct fg_marker {
	enum fg_ticket_type type;
	const char *type_name;
	fg_text_list tests; /* each an id, or the hash that stands for it (tickets/test_key.h) */

	/* From the record that opened the ticket. */
	fg_time as_of;
	const char *group, *reason, *signature;
	struct fg_marker_run onset;

	const char *base, *branch; /* a pull request's target and source */

	/* What the ticket has already said, so that nothing is said twice. */
	struct fg_marker_run last_failure;
	fg_text_list told;  /* short hashes of verdicts, cells and signatures */
	const char *digest; /* a hash of the review queue, the digest, or an issue's finding */
	struct fg_marker_screen screen;
	struct fg_marker_log log;

	long revision; /* how often we have changed the ticket */
	fg_time updated;

	struct fg_marker_ended ended;

	bool has_onset, has_last_failure, has_screen, has_log, has_ended;
	const char *json; /* as it was read, so that the keys of a later release are written back */
};

/* Ticket records and ledger lines hold these parts too. */
extern const struct fg_schema fg_marker_run_schema, fg_marker_screen_schema, fg_marker_log_schema;

/* The empty marker of a new ticket. */
struct fg_marker fg_marker_new(enum fg_ticket_type type);

/* A copy whose lists may be changed, and added to with FG_LIST_ADD(). */
struct fg_marker fg_marker_copy(const struct fg_marker *marker, struct fg_arena *arena);

enum { FG_MARKER_VERSION = 1 };

/*
 * Finds the first marker in `body` and returns its version, or 0 if there is none or it is damaged.
 * It fills in `marker` only if that is FG_MARKER_VERSION. The caller must not pass over a ticket of
 * a higher version, since we would then open a duplicate of it. For the same reason, a key that
 * someone has edited to the wrong type reads as absent.
 */
long fg_marker_read(struct fg_marker *marker, const char *body, struct fg_arena *arena);

/*
 * Adds `body`, which may be empty, with `marker` in the place of its own. Our part of a body runs
 * from the marker to an end mark: `text` replaces that part, or is NULL to keep it. Whatever people
 * wrote above or below stays.
 */
void fg_marker_write(struct fg_buf *out, const char *body, const struct fg_marker *marker,
		     const char *text);

#endif
