#include "config/options.h"
#include "unit.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* The exit status of a program with this one setting, when the build asks it for its list. */
static int status_of_listing(const char *name)
{
	long value = 0;
	const struct fg_option options[] = { FG_SETTING(COUNT, name, &value, "N", ""), { 0 } };
	const struct fg_command command = { .name = "fg-new", .options = options };
	int status;

	fflush(NULL);
	pid_t child = fork();

	if (!child) {
		if (freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr))
			fg_parse_command(&command, 2,
					 (char *[]){ "fg-new", "--list-settings", NULL });
		_exit(1);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	return WEXITSTATUS(status);
}

TEST(a_setting_with_no_row_in_the_trust_table_fails_the_build)
{
	assert_int_equal(status_of_listing("days"), FG_EXIT_OK);
	assert_int_equal(status_of_listing("upload-to"), FG_EXIT_TROUBLE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_setting_with_no_row_in_the_trust_table_fails_the_build),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
