#include "unit.h"

#include "io/files.h"
#include "tickets/ledger.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST "{\"v\":1,\"test\":\"a\",\"outcome\":\"reported\"}\n"
#define LAST "{\"v\":1,\"test\":\"\u00e9\",\"outcome\":\"released\",\"onset\":{}}\n"

/* Appends what the ledger lacks, as fg-act does. */
static void finish(const char *path)
{
	struct fg_ledger ledger = { 0 };
	struct fg_buf lines = { 0 };
	int fd = fg_lock_for_appending(path);

	fg_ledger_read(&ledger, path);
	fg_ledger_recover(&ledger, path, &(struct fg_quarantine){ 0 }, &lines);
	assert_int_equal(ledger.entries.count, 2);
	fg_ledger_append(fd, path, &lines);
	close(fd);
	fg_buf_release(&lines);
	fg_ledger_release(&ledger);
}

TEST(a_last_line_torn_at_any_byte_is_made_whole)
{
	char path[] = "/tmp/flakeguard-ledger-XXXXXX";
	int fd = mkstemp(path);
	struct fg_buf text = { 0 };

	assert_true(fd >= 0);
	fg_ledger_add_pending(&text, LAST, NULL);
	fg_ledger_set_pending(path, &text);
	for (size_t length = strlen(FIRST); length <= strlen(FIRST LAST); length++)
		for (int padded = 0; padded < 2; padded++) {
			assert_int_equal(ftruncate(fd, 0), 0);
			assert_int_equal(pwrite(fd, FIRST LAST, length, 0), length);
			assert_int_equal(ftruncate(fd, padded ? strlen(FIRST LAST) : length), 0);
			finish(path);
			fg_buf_cut(&text, 0);
			fg_read_file(path, &text);
			assert_int_equal(text.length, strlen(FIRST LAST));
			assert_string_equal(text.data, FIRST LAST);
		}
	fg_buf_release(&text);
	fg_ledger_set_pending(path, &text);
	close(fd);
	unlink(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_last_line_torn_at_any_byte_is_made_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
