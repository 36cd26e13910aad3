/* The names of the causes, with the general advice for each. */
#include "cause/rules/rule.h"

/* A rule may replace the explanation and the mitigation. "unknown" must be last. */
static const struct {
	const char *name, *explanation, *mitigation;
} causes[] = {
	{ "race_condition", "The result depends on which of two concurrent steps comes first.",
	  "Wait for the event itself, not for a length of time, and guard shared state." },
	{ "network_timeout", "A connection failed, or its other end did not answer in time.",
	  "Use a local fake in tests. Where the network is needed, retry with a growing delay." },
	{ "infrastructure_blip", "The CI system or its machine failed, whatever the code did.",
	  "Run the job again. If it recurs, tell whoever keeps the runners." },
	{ "dependency_flake", "Something that the build depends on could not be had intact.",
	  "Pin the version, cache or mirror the download, and retry that step alone." },
	{ "timeout", "The work did not finish within its time limit.",
	  "Compare with the time of a passing run: raise a limit that is close, else look for a "
	  "hang." },
	{ "order_dependence", "The test met state that another test left, or failed to leave.",
	  "Give each test its own state and undo its changes. Run it alone and in shuffled order "
	  "to find the other test." },
	{ "resource_exhaustion", "The machine ran out of something that the job needs.",
	  "Look for a leak, run less at once, or use a larger machine." },
	{ "code_error", "The code failed a check.",
	  "Fix the code. Running it again will not help." },
	{ "unknown", "No rule explains this failure.",
	  "Read the excerpt. If the failure is a familiar one, add a rule: see "
	  "flakeguard-causes(5)." },
};

char *fg_cause_names(void)
{
	struct fg_buf names = { 0 };

	for (size_t i = 0; i < FG_LENGTH(causes); i++)
		fg_buf_addf(&names, "%s%s", i ? ", " : "", causes[i].name);
	return fg_buf_take(&names);
}

struct fg_cause fg_cause_general(const char *name)
{
	size_t at = 0;

	while (at + 1 < FG_LENGTH(causes) && !fg_equal(causes[at].name, name))
		at++;
	return (struct fg_cause){ .name = causes[at].name,
				  .explanation = causes[at].explanation,
				  .mitigation = causes[at].mitigation,
				  .rule = "" };
}
