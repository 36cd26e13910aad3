/*
 * Finds the failed tests that a log names, and gives them the ids that their frameworks' reports
 * would give. To read another framework's output, add a row to test_patterns.c.
 */
#ifndef FG_CAUSE_LOG_FAILED_TESTS_H
#define FG_CAUSE_LOG_FAILED_TESTS_H

#include "records/observation.h"

/* Those after this many are passed over. */
#define FG_FAILED_TESTS_LIMIT 10000

/* `file` and `message` are "" where unknown, and all three texts may be shown. */
struct fg_failed_test {
	char *id, *file, *message;
	enum fg_status status;
};

typedef FG_ARRAY(struct fg_failed_test) fg_failed_tests;

void fg_failed_tests_release(fg_failed_tests *tests);

/*
 * A finder is fed cleaned lines, in order: each one that it wants, and every line while it is
 * waiting, which it does after a line that opens a list or announces a message.
 */
struct fg_test_finder;

struct fg_test_finder *fg_test_finder_new(void);
bool fg_test_finder_wants(const char *text, size_t length);
bool fg_test_finder_is_waiting(const struct fg_test_finder *finder, long line);
void fg_test_finder_feed(struct fg_test_finder *finder, long line, const char *text, size_t length);

/* Frees the finder. Each test is listed once; one that passed on a retry is not listed. */
void fg_test_finder_finish(struct fg_test_finder *finder, fg_failed_tests *tests);

#endif
