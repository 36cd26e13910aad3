/*
 * Builds a report's results one at a time, for the readers in lib/formats. A reader calls _start(),
 * _set_id(), fills `message` and `body`, and calls _emit(). The checks that several readers share
 * are here too.
 */
#ifndef FG_FORMATS_COMMON_RESULT_BUILDER_H
#define FG_FORMATS_COMMON_RESULT_BUILDER_H

#include "reports/results.h"

/* Zero it to start. Fill `message` and `body` with fg_body_add(), which bounds their size. */
struct fg_result_builder {
	struct fg_reported_result result;
	struct fg_buf message, body, file, id;
	struct fg_buf more_failures; /* see fg_add_another_failure() */
};

struct fg_status_word {
	const char *word;
	enum fg_status status;
};

/* Looks up a format's word for an outcome. The last row has a NULL word, and the default status. */
enum fg_status fg_status_of(const struct fg_status_word *words, const char *word);

/* Forgets the last result and starts a first try. */
void fg_result_builder_start(struct fg_result_builder *builder, enum fg_status status,
			     int64_t microseconds);

/* Sets the result's id and file; the file may become part of the id. */
void fg_result_builder_set_id(struct fg_result_builder *builder, struct fg_results *report,
			      const char *classname, const char *name);

/* Adds the result, with its message and detail unless it passed. */
void fg_result_builder_emit(struct fg_result_builder *builder, struct fg_results *report);

/* Adds the result as one try of the test whose id was last set, and prepares for its next try. */
void fg_result_builder_emit_try(struct fg_result_builder *builder, struct fg_results *report,
				enum fg_status status, int64_t microseconds);

/*
 * Adds `count` failed tries of which the report has only the number. Each gets the message and body
 * that were gathered, which stay for the last try: an empty one would count as another failure.
 */
void fg_result_builder_emit_retries(struct fg_result_builder *builder, struct fg_results *report,
				    double count);

/* Adds a line or more to the body. */
void fg_result_builder_add_body(struct fg_result_builder *builder, const char *text);

/* Sets the message to that of a JavaScript error, given its stack: "TypeError: no" gives "no". */
void fg_result_builder_set_js_error(struct fg_result_builder *builder, const char *stack);
void fg_result_builder_release(struct fg_result_builder *builder);

/* "Adds(1)" for "Shop.Cart.Adds(1)" in "Shop.Cart". Only some .NET runners repeat the class. */
const char *fg_without_class(const char *name, const char *classname);

/*
 * Warns if the report `declared` more tests than its `entries`, or says that one `failed` and none
 * did.
 */
void fg_check_totals(struct fg_results *report, double declared, size_t entries, bool failed);

/* Warns of an error that no row stands for, quoting the first line of `what`. */
void fg_warn_outside_tests(struct fg_results *report, const char *what);

/* Warns of a test that was left out because another failed, and not because it is marked to be. */
void fg_warn_did_not_run(struct fg_results *report, const char *id);

#endif
