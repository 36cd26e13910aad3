/*
 * A test's key: a short hash of its id. A ticket holds the key where the id is too long or may hold
 * a secret, so tickets, ledger lines and records are all matched to each other by key.
 */
#ifndef FG_TICKETS_TEST_KEY_H
#define FG_TICKETS_TEST_KEY_H

/* "sha256:" and 16 digits. */
struct fg_test_key {
	char text[24];
};

/* The key of an id once its secrets are redacted. Given a key, it returns that key. */
struct fg_test_key fg_test_key(const char *test);

/* The key of an id just as it is, secrets included, which is what release 0.1 wrote. */
struct fg_test_key fg_test_key_unredacted(const char *test);

#endif
