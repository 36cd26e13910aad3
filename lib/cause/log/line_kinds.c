#include "cause/log/line_kinds.h"

#include <string.h>

#define KIND(role, weight, before, after, pattern)                                                 \
	{                                                                                          \
		FG_LINE_##role, weight, before, after,                                             \
		{                                                                                  \
			.source = (pattern)                                                        \
		}                                                                                  \
	}

#define THROWN "[\\w.$:]*(?:Error|Exception|Failure|Failed|Timeout)"

#define STATUS "(?:(?:non-zero )?(?:exit|return|error) )?(?:code|status):? '?-?\\d+"
#define DOCKER_RUN_FAILED                                                                          \
	"(?:ERROR: |error: )?(?:failed to (?:build|solve): )*(?:process|executor failed running) " \
	".*exit code: \\d+"

/* The first match wins. These only find lines; rules/ says what trouble a line shows. */
struct fg_line_kind fg_line_kinds[FG_LINE_KINDS] = {
	/* Passing tests, stack frames, downloads and clean totals often have alarming words. */
	KIND(NOISE, 0, 0, 0,
	     "^\\s*+(?:at \\S|✓|✔|√|ok\\s|PASS|Passed |--- (?:PASS|SKIP)|=== (?:RUN|CONT|PAUSE)"
	     "|(?:\\[INFO\\] )?(?:Compiling|Checking|Download(?:ed|ing)|Running|Collecting) "
	     "|\\[gw\\d+\\] (?:\\[ *\\d+%\\] )?(?:PASSED|SKIPPED|XFAIL)|XFAIL|SKIPPED|test result: ok"
	     "|test \\S+ \\.\\.\\. (?:ok|ignored)|\\S+::\\S.* (?:PASSED|SKIPPED|XFAIL)"
	     "|\\[ERROR\\](?:$| (?:-> )?\\[Help| To see the| Re-run Maven| For more info| After corr)"
	     "|(?:\\[\\w+\\] )?Tests run: \\d+, Failures: 0, Errors: 0|\\[command\\]|\\++ \\w"
	     "|(?:npm (?:ERR!|error) )?A complete log)"),
	KIND(STEP, 0, 0, 0,
	     "^(?:##\\[group\\]Run |##\\[section\\]Starting: |Post job cleanup|Executing \"step_s)"),
	KIND(CLEANUP, 0, 0, 0,
	     "^(?:Running after_script|Uploading artifacts for failed job"
	     "|Cleaning up (?:project directory and )?file based)"),
	KIND(EXIT, 100, 0, 0,
	     /* GitHub and Azure, with their container hooks and the tasks that run a tool. */
	     "^(?:##\\[error\\](?:Error: ?|\\w+ failed with error: |Final attempt failed\\. )*"
	     "(?:Process completed with exit|The operation was canceled"
	     "|Executing the custom container implementation failed|(?i:failed to run \\w+ step)"
	     ".*(?:exit code|job failed)|\\w+ wrote one or more lines to the standard error"
	     "|\\w+ command failed with non-zero exit code|buildx failed with: " DOCKER_RUN_FAILED
	     "|(?:(?:The p|P)rocess '.*'|The command|[\\w./\\\\:-]+(?: \\w+){0,2}) (?:failed|exited|terminated)"
	     " with " STATUS "(?:\\W*$|\\. Check the ))"
	     /* GitLab, CircleCI and Travis. */
	     "|ERROR: Job failed: (?:[\\w \"]* with )?exit (?:code|status)"
	     "|ERROR: Job failed: pod \"\\S+\" status is \"Failed\"$"
	     "|Exited with code (?:exit status )?\\d|CircleCI received exit code"
	     "|The command \".*\" (?:failed and )?exited with [1-9]|Done\\. Your build exited with [1-9]"
	     /* Jenkins and Buildkite. */
	     "|(?:ERROR|FATAL|hudson\\.AbortException): script returned exit code|Finished: FAILURE"
	     "|Build step .* as failure|\\W*Error: The (?:[\\w -]* )?(?:command|hook) exited with status"
	     "|user command error: (?:exit status|.* exited with status))"),
	KIND(RUNNER_ERROR, 88, 1, 3, "^(?:##\\[error\\]|ERROR: Job failed)"),
	KIND(WRAPPER, 84, 2, 0,
	     "^(?:#\\d+ )?(?:" DOCKER_RUN_FAILED "|The command '.*' returned a non-zero code"
	     "|(?:error: )?command terminated with (?:non-zero )?exit code"
	     "|Error: building at STEP .*: exit status \\d+$)"),
	KIND(BOILERPLATE, 0, 0, 0,
	     "^(?:\\[Pipeline\\] |Stage \".*\" skipped due to |Failed in branch |\\^\\^\\^ \\+\\+\\+"
	     "|~~~ |-{6,20}$| > \\[.*\\] RUN |\\S*Dockerfile\\S*:\\d+$| +\\d+ \\| (?:>>> |    |$)"
	     "|##\\[(?:section|debug)\\]|\\$ docker (?:stop|rm) |Also: +org\\.jenkinsci\\.)"),
	KIND(TOTALS, 72, 0, 2,
	     "^\\W*+(?:\\[?(?:ERROR|INFO)\\]? +)?(?:Tests run: \\d+, F.*Skipped: \\d+(?:, Flakes: \\d+)?$"
	     "|(?:Tests?|Test Suites|Test Files|Snapshots):? +[1-9]\\d* failed|test result: FAILED"
	     "|FAILED \\(\\w+=|Failed! +- |Summary \\[.* failed|Found [1-9]\\d* errors?\\b"
	     "|\\d+ (?:of \\d+ )?(?:\\w+ )?(?:failed|failing)\\b(?<!\\b0 failed)"
	     "|\\d+ (?:passed|examples?|runs|tests completed|problems?)\\b.*\\b[1-9]\\d* (?:fail|error)"
	     "|\\d+% tests passed, [1-9])"),
	KIND(TOTALS, 50, 0, 2,
	     "^(?:\\[\\w+\\] )?(?:BUILD FAIL|FAILURE: Build|FAIL$|ninja: build stopped"
	     "|g?make(?:\\[\\d+\\])?: \\*\\*\\*|error: (?:could not compile|aborting due|test (?:run )?failed"
	     "|build failed)|\\s*ELIFECYCLE|error Command failed"
	     "|Tests run: .*<<< )"),
	KIND(HEADING, 78, 0, 4,
	     "^\\s*(?:(?:FAILED|ERROR) \\S+\\.py\\b|rspec '?\\./|\\d+ - \\S+ \\([A-Z]"
	     "|(?:TRY \\d+ )?(?:FAIL|SIG[A-Z]+|TIMEOUT) +\\[|FAIL\\s+\\S|test .* \\.\\.\\. FAILED)"),
	KIND(HEADING, 80, 2, 12,
	     "^\\s*(?:(?:---|===) FAIL: |● (?!Console)|(?:FAIL|ERROR): \\w+ \\(|Failed \\S+.* \\[[\\d<]"
	     "|(?:\\d+\\) )?(?:Failure|Error):$|not ok \\d|Failures:$|\\[ +FAILED +\\])"
	     "|<<< (?:FAILURE|ERROR)!$"),
	KIND(HEADING, 74, 0, 5,
	     "^(?:> Task \\S+|\\S.* > .*) FAILED$|^FAILED: |\\.{4}Failed$|^The following tests FAILED"
	     "|^\\[ERROR\\] (?:Failures|Errors|COMPILATION ERROR) ?:"),
	KIND(ERROR, 96, 6, 3, "^E {3}(?! )"),
	KIND(ERROR, 98, 1, 10,
	     "^\\s*(?:thread '.*' (?:\\(\\d+\\) )?panicked at|panic: |fatal error: |WARNING: DATA RACE"
	     "|(?:==\\d+==)?(?:ERROR|WARNING): \\w+Sanitizer|Failure/Error: |FATAL ERROR: )"),
	KIND(ERROR, 94, 1, 6,
	     "^\\s*(?:\\[ERROR\\] |e: )?\\S+(?::\\d+(?::\\d+)?:?|\\(\\d+,\\d+\\):|:\\[\\d+,\\d+\\]) "
	     "(?:- )?(?:fatal )?error\\b|^\\[ERROR\\] \\S+:\\[\\d+|^\\s*error(?:\\[E\\d+\\]| TS\\d+):"
	     "|^\\s+\\d+:\\d+ +error |undefined reference to|^\\S+\\.go:\\d+:\\d+: "),
	KIND(ERROR, 90, 0, 4, "^\\[ERROR\\] {2,}(?:Run \\d+: )?\\w[\\w.$]*[.>:]\\w"),
	KIND(ERROR, 86, 0, 8, "^\\[ERROR\\] Failed to execute goal|^\\s*Execution failed for task"),
	KIND(ERROR, 84, 2, 8,
	     "^\\s*(?:\\w+: )?(?:error|fatal|Error|ERROR|FATAL|Fatal error)(?:\\[\\w+\\])?: \\S"
	     "|^CMake Error|^E: "),
	KIND(ERROR, 80, 3, 8,
	     "^\\s*(?:Uncaught |Exception in thread \"[^\"]*\" )?" THROWN
	     "(?: \\[\\w+\\])?(?:: |$| at \\S+:\\d)"),
	KIND(ERROR, 76, 1, 3, "^\\s*Caused by:|^npm (?:ERR!|error) |^\\s*ERR_\\w+ "),
	KIND(NOISE, 0, 0, 0,
	     "^\\s*(?:\\[(?:DEBUG|TRACE)\\]|(?:\\S+: )?(?:warning|note|help): (?!spurious)"
	     "|\\d* *\\| |npm (?:WARN|warn) deprecated)"),
	KIND(ERROR, 70, 2, 3,
	     "(?i)\\b(?:no space left|out of memory|segmentation fault|killed(?:$| process| signal)"
	     "|connection (?:refused|reset|timed out)|timed out\\b|deadline exceeded|already in use"
	     "|could(?: not|n't) resolve|temporary failure in|too many (?:open|requests)|bad gateway"
	     "|toomanyrequests|service unavailable|rate limit exceeded|command not found|core dumped"
	     "|permission denied|network is unreachable|socket hang up|broken pipe|HTTP [45]\\d\\d\\)"
	     "|(?-i:E(?:CONNRE\\w+|TIMEDOUT|NOTFOUND|AI_AGAIN|ADDRINUSE)|SIG(?:SEGV|KILL|ABRT))\\b)"),
	KIND(ERROR, 66, 0, 8,
	     "^(?:Diff in \\S+|[Ww]ould reformat|CONFLICT \\(|\\s+\\S+\\.go:\\d+: race detected)"),
	KIND(ERROR, 62, 1, 4,
	     "\\bFAIL(?:ED|URE)\\b|^\\s*(?i:assert(?:ion)?\\b.*failed|expected\\b)|^\\s+Error Trace:"),
	KIND(ERROR, 56, 0, 3, "^\\[(?:ERROR|error|FATAL)\\]|^Traceback \\(most"),
	KIND(ERROR, 44, 1, 3,
	     "\\b(?:ERROR|FATAL|CRITICAL)\\b|(?:Error|Exception|\\berror|\\bfatal): \\S"),
	KIND(ERROR, 36, 1, 2,
	     "(?i)(?<![\\w/.-])(?:(?<!\\b0 )failed|cannot|can't|could not|couldn't|unable to|not found"
	     "|no such|denied|aborted|crashed|deadlock|exceeded|violations?"
	     "|exit(?:ed with)? (?:code|status):? [1-9]\\d*)(?![\\w/=-]|: 0)"),
	KIND(ERROR, 22, 0, 1, "(?i)(?<![\\w/.-])(?<!\\b0 )(?:errors?|failures?)(?![\\w/.=-]|: 0)"),
};

static unsigned first_match(const char *text, size_t length)
{
	for (unsigned i = 0; i < FG_LINE_KINDS; i++)
		if (fg_regex_search(&fg_line_kinds[i].regex, text, length, 0, NULL))
			return i;
	return 0;
}

unsigned fg_line_kind_of(const char *text, size_t length)
{
	unsigned kind = first_match(text, length);
	enum fg_line_role role = fg_line_kinds[kind].role;

	return role == FG_LINE_NOISE || role == FG_LINE_BOILERPLATE ? 0 : kind;
}

bool fg_line_is_stock(const char *text)
{
	enum fg_line_role role = fg_line_kinds[first_match(text, strlen(text))].role;

	return role == FG_LINE_EXIT || role == FG_LINE_CLEANUP || role == FG_LINE_WRAPPER ||
	       role == FG_LINE_BOILERPLATE;
}
