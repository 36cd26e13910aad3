#include "unit.h"

#include "base/text.h"
#include "process/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define SHELL(script) WORDS("sh", "-c", script)

/* Every process of a command inherits this pipe, so its end proves that all of them are gone. */
static void assert_none_left(int witness[2])
{
	struct pollfd end = { .fd = witness[0], .events = POLLIN };
	char byte;

	close(witness[1]);
	assert_int_equal(poll(&end, 1, 30000), 1);
	assert_int_equal(read(witness[0], &byte, 1), 0);
	close(witness[0]);
}

TEST(arguments_meet_no_shell)
{
	struct fg_process process = { .argv = WORDS("printf", "[%s]", "a b", "$HOME; *", "") };

	assert_true(fg_process_run(&process));
	assert_string_equal(process.out.text.data, "[a b][$HOME; *][]");
	fg_process_release(&process);
}

TEST(it_gets_its_folder_and_environment_and_no_input)
{
	struct fg_process process = {
		.argv = SHELL("cat; pwd; echo \"$NEW${HOME-unset}\" >&2"),
		.folder = "/",
		.environment = WORDS("NEW=1", "HOME"),
	};

	assert_true(fg_process_run(&process));
	assert_string_equal(process.out.text.data, "/\n");
	assert_string_equal(process.err.text.data, "1unset\n");
	fg_process_release(&process);
	process.merge = true;
	assert_true(fg_process_run(&process));
	assert_string_equal(process.out.text.data, "/\n1unset\n");
	fg_process_release(&process);
}

TEST(each_ending_is_a_pass_a_failure_or_neither)
{
	const struct {
		const char *const *argv;
		enum fg_process_state ending;
		int code;
		enum fg_trial trial;
	} cases[] = {
		{ SHELL("exit 0"), FG_PROCESS_EXITED, 0, FG_TRIAL_PASSED },
		{ SHELL("exit 124"), FG_PROCESS_EXITED, 124, FG_TRIAL_FAILED },
		{ SHELL("exit 125"), FG_PROCESS_EXITED, 125, FG_TRIAL_NOT_RUN },
		{ SHELL("exit 127"), FG_PROCESS_EXITED, 127, FG_TRIAL_NOT_RUN },
		{ SHELL("exit 128"), FG_PROCESS_EXITED, 128, FG_TRIAL_FAILED },
		{ SHELL("kill -9 $$"), FG_PROCESS_CRASHED, SIGKILL, FG_TRIAL_FAILED },
		{ WORDS("./no such program"), FG_PROCESS_NOT_STARTED, ENOENT, FG_TRIAL_NOT_RUN },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_process process = { .argv = cases[i].argv };

		fg_process_run(&process);
		assert_int_equal(process.ending, cases[i].ending);
		assert_int_equal(process.code, cases[i].code);
		assert_int_equal(fg_process_trial(&process), cases[i].trial);
		fg_process_release(&process);
	}
}

TEST(a_flood_keeps_its_start_and_its_end)
{
	struct fg_process process = {
		.argv = SHELL("printf start; head -c 3000000 /dev/zero; printf 'done.'"),
		.limit = 10
	};

	assert_true(fg_process_run(&process));
	assert_string_equal(process.out.text.data, "startdone.");
	assert_int_equal(process.out.dropped, 3000000);
	fg_process_release(&process);
}

TEST(a_timeout_ends_a_group_that_ignores_sigterm)
{
	struct fg_process process = { .argv = SHELL("trap '' TERM; sleep 600 & sleep 600"),
				      .timeout = 0.2,
				      .grace = 0.05 };
	int witness[2];

	assert_int_equal(pipe(witness), 0);
	assert_false(fg_process_run(&process));
	assert_int_equal(process.ending, FG_PROCESS_TIMED_OUT);
	assert_int_equal(fg_process_trial(&process), FG_TRIAL_FAILED);
	assert_none_left(witness);
	fg_process_release(&process);
}

TEST(what_a_command_leaves_behind_is_ended)
{
	struct fg_process process = { .argv = SHELL("sleep 600 &") };
	int witness[2];

	assert_int_equal(pipe(witness), 0);
	assert_true(fg_process_run(&process));
	assert_none_left(witness);
	fg_process_release(&process);
}

TEST(commands_run_side_by_side)
{
	struct fg_process slow = { .argv = WORDS("sleep", "600") },
			  quick = { .argv = WORDS("true") };

	fg_process_start(&slow);
	fg_process_start(&quick);
	assert_ptr_equal(fg_process_wait(), &quick);
	kill(slow.pid, SIGTERM);
	assert_ptr_equal(fg_process_wait(), &slow);
	assert_null(fg_process_wait());
}

TEST(an_interrupt_ends_the_group_and_then_the_caller)
{
	int witness[2], status;

	assert_int_equal(pipe(witness), 0);
	pid_t caller = fork();

	if (caller == 0) {
		struct fg_process process = { .argv = SHELL("sleep 600 & kill $PPID; wait") };
		struct fg_process next = { .argv = WORDS("true") };

		fg_process_run(&process);
		if (process.ending == FG_PROCESS_INTERRUPTED && !fg_process_run(&next))
			fg_process_exit_if_interrupted();
		_exit(1);
	}
	assert_int_equal(waitpid(caller, &status, 0), caller);
	assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
	assert_none_left(witness);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arguments_meet_no_shell),
		cmocka_unit_test(it_gets_its_folder_and_environment_and_no_input),
		cmocka_unit_test(each_ending_is_a_pass_a_failure_or_neither),
		cmocka_unit_test(a_flood_keeps_its_start_and_its_end),
		cmocka_unit_test(a_timeout_ends_a_group_that_ignores_sigterm),
		cmocka_unit_test(what_a_command_leaves_behind_is_ended),
		cmocka_unit_test(commands_run_side_by_side),
		cmocka_unit_test(an_interrupt_ends_the_group_and_then_the_caller),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
