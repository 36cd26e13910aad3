/* Keeps the ledger in step with GitHub, and uses it to notice a listing that is wrong. */
#ifndef FG_ACT_LEDGER_SYNC_H
#define FG_ACT_LEDGER_SYNC_H

#include "act/plan/plan.h"
#include "services/github/tickets.h"

/* Set the first five, and zero the rest. */
struct fg_journal {
	const char *path, *repo;
	int fd; /* from fg_lock_for_appending(), or -1 to write nothing */
	fg_time now;
	const char
		*web_url; /* the repository's page, as GitHub spells it; for fg_journal_check() */

	struct fg_map lines;   /* "NUMBER KEY" for each test of each ticket */
	fg_strings states;     /* the last outcome of each, edits aside */
	struct fg_map numbers; /* of tickets */
	FG_ARRAY(bool) lost;   /* by ticket */
};

void fg_journal_open(struct fg_journal *journal, const fg_record_list *entries);
void fg_journal_release(struct fg_journal *journal);
bool fg_journal_knows(const struct fg_journal *journal, const cJSON *ticket);

/*
 * Asks GitHub for each ticket that the ledger knows and `listed` lacks. One that was deleted or
 * transferred is noted as lost; any other sign of a wrong listing ends the program.
 */
bool fg_journal_check(struct fg_journal *journal, struct fg_github *github,
		      const fg_record_list *listed, struct fg_github_reply *reply);

/*
 * Appends whatever has happened to the ticket that the ledger lacks, whoever did it, and then
 * `edit`, an outcome or NULL. So a run that died before writing its line leaves no gap.
 */
void fg_journal_note(struct fg_journal *journal, const struct fg_plan *plan, const cJSON *ticket,
		     const char *edit);

/* Appends a line about a record alone. */
void fg_journal_note_record(struct fg_journal *journal, const cJSON *record, enum fg_action action,
			    const char *outcome);

#endif
