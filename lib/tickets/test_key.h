/* How tickets name tests; see flakeguard-tickets(5). */
#ifndef FG_TICKETS_TEST_KEY_H
#define FG_TICKETS_TEST_KEY_H

#include "io/jsonl.h"
#include "quarantine/list.h"

/* "sha256:" and 16 digits of a hash. A marker holds it where an id would not fit. */
struct fg_test_key {
	char text[24];
};

/* The key of an id, the same with its secrets and without. Given a key, it returns that key. */
struct fg_test_key fg_test_key(const char *test);

/* The key of an id just as it is, secrets and all, which is what release 0.1 wrote. */
struct fg_test_key fg_literal_test_key(const char *test);

/*
 * Gives each test that an old ticket names by the hash of its raw id its present key.
 * Only the list and the ledger of that time can tell which test such a hash stands for.
 */
void fg_rename_ticket_tests(fg_record_list *tickets, const fg_record_list *ledger,
			    const struct fg_quarantine *list);

#endif
