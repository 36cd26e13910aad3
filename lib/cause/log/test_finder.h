/*
 * The state of the search for failed tests in a log, and the calls by which the handlers in
 * test_patterns.c change it. Everyone else uses failed_tests.h.
 */
#ifndef FG_CAUSE_LOG_TEST_FINDER_H
#define FG_CAUSE_LOG_TEST_FINDER_H

#include "base/map.h"
#include "base/regex.h"
#include "base/text.h"
#include "cause/log/failed_tests.h"

/* Lines that mean something only under a heading. */
enum fg_test_list {
	FG_NO_LIST,
	FG_CTEST_LIST,
	FG_MOCHA_LIST,
	FG_MINITEST_LIST,
	FG_RSPEC_LIST,
	FG_SUREFIRE_FLAKES,
};

struct fg_test_finder {
	long line;
	fg_failed_tests found;
	struct fg_map ids;	 /* numbered as `found` is */
	struct fg_map recovered; /* ids that passed on a retry */
	size_t bytes;		 /* of all that is kept */

	enum fg_test_list list;
	long list_until; /* the last line to which the list applies */
	enum fg_status list_status;

	/* A message may come before its test's id is known, so it is kept under a title. */
	struct fg_map titles;
	fg_strings messages;
	struct fg_regex *awaited;
	uint32_t awaited_title;
	long awaited_until, answered_at; /* line numbers */

	FG_ARRAY(uint32_t) title_of; /* by test */
	/* What single frameworks' handlers remember from earlier lines. */
	fg_strings go_tests; /* waiting for the name of their package */
	struct fg_buf go_output, jest_file, java_class, rust_crate, rust_binary, mocha_title;
	long go_output_at, go_answered_at, go_packages;
	bool in_mocha_title;
};

/* The named groups of a pattern; "" where absent. A handler may change them in place. */
struct fg_test_parts {
	char *file, *group, *name, *status, *message;
};

struct fg_test_pattern {
	enum fg_test_list list;
	void (*handle)(struct fg_test_finder *finder, struct fg_test_parts *parts);
	struct fg_regex regex;
};

/* The first that matches takes the line. It ends with a NULL handler. */
extern struct fg_test_pattern fg_test_patterns[];

/* Adds a failed test. Its message is the one kept under `title`; its file is no part of its id. */
void fg_test_finder_add(struct fg_test_finder *finder, const char *group, const char *name,
			const struct fg_test_parts *parts, const char *title);
void fg_test_finder_add_recovered(struct fg_test_finder *finder, const char *group,
				  const char *name);

/* Keeps a message under a title, unless that already has one. */
void fg_test_finder_set_message(struct fg_test_finder *finder, const char *title,
				const char *message);

/*
 * The same for a message yet to come: the group `message` of the first of the next `lines` that
 * matches.
 */
void fg_test_finder_await_message(struct fg_test_finder *finder, const char *title,
				  struct fg_regex *pattern, long lines);

/* The patterns of that list apply to the next `lines`. */
void fg_test_finder_open_list(struct fg_test_finder *finder, enum fg_test_list list, long lines);

#endif
