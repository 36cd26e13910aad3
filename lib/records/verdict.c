#include "records/verdict.h"

const char *const fg_verdict_names[FG_VERDICTS + 1] = {
	[FG_NO_VERDICT] = "",
	[FG_VERDICT_REGRESSION] = "regression",
	[FG_VERDICT_ENVIRONMENT_BREAK] = "environment_break",
	[FG_VERDICT_BROKEN] = "broken",
	[FG_VERDICT_PLATFORM_SPECIFIC] = "platform_specific",
	[FG_VERDICT_CHRONIC] = "chronic",
	[FG_VERDICT_FLAKY] = "flaky",
	[FG_VERDICT_UNCLEAR] = "unclear",
	[FG_VERDICT_RECOVERED] = "recovered",
	[FG_VERDICT_HEALTHY] = "healthy",
};

bool fg_verdict_is_break(enum fg_verdict verdict)
{
	return verdict == FG_VERDICT_REGRESSION || verdict == FG_VERDICT_ENVIRONMENT_BREAK ||
	       verdict == FG_VERDICT_BROKEN;
}

bool fg_verdict_is_flake(enum fg_verdict verdict)
{
	return verdict == FG_VERDICT_FLAKY || verdict == FG_VERDICT_CHRONIC;
}

bool fg_verdict_is_passing(enum fg_verdict verdict)
{
	return verdict == FG_VERDICT_RECOVERED || verdict == FG_VERDICT_HEALTHY;
}
