/* One run's observations to a verdict. */
#include "screen/request.h"

int main(int argc, char **argv)
{
	static const struct fg_command command = {
		.name = "fg-screen",
		.operands = "[FILE...] [-- COMMAND...]",
		.summary =
			"Decide one run: green only if each failure is quarantined or an old flake.",
		.example =
			"fg-junit2tsv report.xml | fg-screen --status 1 --base origin/main --runner pytest",
		.runs_command = true,
	};
	struct fg_screen_request request;

	fg_screen_request_parse(&request, &command, argc, argv);
	int status = fg_screen_request_run(&request);

	fg_screen_request_release(&request);
	return fg_finish(status);
}
