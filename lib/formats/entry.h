/* A result as a reader gathers it, piece by piece. Zero it to start. */
#ifndef FG_FORMATS_ENTRY_H
#define FG_FORMATS_ENTRY_H

#include "reports/report.h"

/* Fill `message` and `body` with fg_body_add(), which bounds them. */
struct fg_gathered {
	struct fg_reported result;
	struct fg_buf message, body, file, id;
	struct fg_buf more_failures; /* see fg_add_another_failure() */
};

struct fg_status_word {
	const char *word;
	enum fg_status status;
};

/* `words` ends with a NULL word. One that is not among them is an error, never a pass. */
enum fg_status fg_status_of(const struct fg_status_word *words, const char *word);

/* Forgets the last result and starts a first try. */
void fg_gathered_start(struct fg_gathered *entry, enum fg_status status, int64_t microseconds);

/* Sets the result's id and file; the file may become part of the id. */
void fg_gathered_identify(struct fg_gathered *entry, struct fg_results *report,
			  const char *classname, const char *name);

/* Adds the result, with its message and detail unless it passed. */
void fg_gathered_add(struct fg_gathered *entry, struct fg_results *report);

/* Adds the result as the next try of the test that was last identified, and starts no new test. */
void fg_gathered_add_try(struct fg_gathered *entry, struct fg_results *report,
			 enum fg_status status, int64_t microseconds);

/*
 * Adds `count` failed tries of which the report has only the number. Each gets the message and body
 * that were gathered, which stay for the last try: an empty one would count as another failure.
 */
void fg_gathered_add_retries(struct fg_gathered *entry, struct fg_results *report, double count);

/* Adds a line or more to the body. */
void fg_gathered_say(struct fg_gathered *entry, const char *text);

/* Sets the message to that of a JavaScript error, given its stack: "TypeError: no" gives "no". */
void fg_gathered_set_thrown(struct fg_gathered *entry, const char *stack);
void fg_gathered_release(struct fg_gathered *entry);

/* "Adds(1)" for "Shop.Cart.Adds(1)" in "Shop.Cart": .NET's runners differ on repeating the class.
 */
const char *fg_without_class(const char *name, const char *classname);

/* Warns if the report's totals promise more than its `entries`, or a failure that it lacks. */
void fg_check_totals(struct fg_results *report, double declared, size_t entries, bool failed);

/* Warns of an error that no row stands for, quoting the first line of `what`. */
void fg_warn_outside_tests(struct fg_results *report, const char *what);

/* Warns of a test that was left out because of another's failure, and not by its own wish. */
void fg_warn_did_not_run(struct fg_results *report, const char *id);

#endif
