/* The terms on which a failure may be forgiven, less whatever the change grants to itself. */
#ifndef FG_SCREEN_TERMS_H
#define FG_SCREEN_TERMS_H

#include "git/changeset.h"
#include "quarantine/list.h"
#include "run/single_run.h"

struct fg_screen_settings {
	struct fg_launcher launcher;
	const char *store, *branch;
	fg_strings failure_statuses, never_quarantine;
	long days, max_streak, max_reruns, quarantine_reruns;
	double min_test_share;
	bool allow_unchecked, fail_on_missing;
	bool store_named; /* by the user, who then expects a history */
};

/* Zero it and set the paths. */
struct fg_terms {
	const char *list_path, *config_path; /* the second is NULL if no settings were read */

	struct fg_quarantine list;
	struct fg_quarantine before; /* the old lines of the list's changed files */
	bool mixed;		     /* the change touches more than the list and the settings */
	bool config_changed;	     /* and the settings are part of it */
};

void fg_terms_read(struct fg_terms *terms, struct fg_changeset *change);
void fg_terms_release(struct fg_terms *terms);

/* Whether a real path is the settings file or a file of the list. */
bool fg_terms_hold(const struct fg_terms *terms, const char *real);

/* A line that covers the failure, if the list also covered it before the change; else NULL. */
const struct fg_quarantine_line *fg_terms_excuse(const struct fg_terms *terms,
						 const struct fg_changeset *change,
						 const char *test, const char *cell,
						 const struct fg_quarantine_failure *failure);

/* Writes the settings as they were at the base to a new file, which the caller removes. */
char *fg_terms_save_old_config(const struct fg_terms *terms, struct fg_changeset *change);

/* Gives `old` each value of `new` that is plainly stricter. */
void fg_screen_settings_tighten(struct fg_screen_settings *old,
				const struct fg_screen_settings *new);

#endif
