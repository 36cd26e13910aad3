/* Saving findings in a store. tests/cli/findings.bats covers merging and showing them. */
#include "store/jsonl/findings.h"
#include "io/files.h"
#include "store/store.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WRITERS = 6 };

static char *new_store(void)
{
	char *store = fg_format("%s/findings-XXXXXX", fg_temporary_folder());

	assert_non_null(mkdtemp(store));
	fg_store_make(store);
	return store;
}

TEST(the_last_saved_wins_within_one_second_and_keeps_no_secret)
{
	char *store = new_store();
	const char *arguments[] = { "--password=hunter2222" };
	struct fg_finding finding = { .test = "t", .time = 1780000000, .axis = "seeds" }, loaded;
	struct fg_arena arena = { 0 };
	struct fg_buf text = { 0 };

	fg_findings_save(store, &finding, 1);
	finding.axis = "clocks";
	finding.message = "denied with password=hunter2222";
	finding.arguments = (fg_text_list){ arguments, 1 };
	fg_findings_save(store, &finding, 1);
	assert_true(fg_finding_load(store, "t", &loaded, &arena));
	assert_string_equal(loaded.axis, "clocks");
	assert_false(fg_finding_load(store, "other", &loaded, &arena));
	assert_true(fg_store_read(store, FG_STORE_FINDINGS, &text));
	assert_null(strstr(text.data, "hunter2222"));
	fg_buf_release(&text);
	fg_arena_release(&arena);
	fg_store_remove(store);
	free(store);
}

TEST(writers_at_once_lose_nothing)
{
	static const char *const tests[WRITERS] = { "a", "b", "c", "d", "e", "f" };
	char *store = new_store();
	struct fg_arena arena = { 0 };
	struct fg_finding loaded;

	for (size_t i = 0; i < WRITERS; i++)
		if (!fork()) {
			fg_findings_save(store, &(struct fg_finding){ .test = tests[i] }, 1);
			_exit(0);
		}
	for (int status; wait(&status) > 0;)
		assert_int_equal(status, 0);
	for (size_t i = 0; i < WRITERS; i++)
		assert_true(fg_finding_load(store, tests[i], &loaded, &arena));
	fg_arena_release(&arena);
	fg_store_remove(store);
	free(store);
}

TEST(a_command_gives_the_launcher_to_the_program_that_needs_it)
{
	const struct fg_finding finding = { .test = "t",
					    .runner = "rspec",
					    .runner_command = "bundle exec rspec" };
	struct fg_buf command = { 0 };

	fg_finding_add_command(&command, &finding, "git diff | fg-verify", "");
	assert_true(fg_equal(command.data,
			     "git diff | FLAKEGUARD_RUNNER_COMMAND='bundle exec rspec' "
			     "fg-verify --runner rspec --test t"));
	fg_buf_release(&command);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_last_saved_wins_within_one_second_and_keeps_no_secret),
		cmocka_unit_test(writers_at_once_lose_nothing),
		cmocka_unit_test(a_command_gives_the_launcher_to_the_program_that_needs_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
