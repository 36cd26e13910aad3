#include "records/screen_record.h"

static const char *const verdict_names[] = { "unknown", "red", "green", NULL };
static const char *const result_names[] = {
	"failing", "excused", "flake", "broken", "passed", NULL
};

/* clang-format off */
static const struct fg_schema job_schema = FG_SCHEMA(
	struct fg_screen_job,
	{ FG_KEY(struct fg_screen_job, suite, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_screen_job, repo, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_job, workflow, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_job, run, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_job, event, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_job, branch, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_job, commit, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_job, url, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_job, attempt, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_screen_job, cell, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_job, fork, FLAG, ALWAYS) });

static const struct fg_schema problem_schema = FG_SCHEMA(
	struct fg_screen_problem,
	{ FG_KEY(struct fg_screen_problem, reason, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_screen_problem, text, TEXT, ALWAYS) });

static const struct fg_schema missing_schema = FG_SCHEMA(
	struct fg_screen_missing,
	{ FG_KEY(struct fg_screen_missing, test, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_screen_missing, cell, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_missing, how, TEXT, ALWAYS) });

const struct fg_schema fg_screen_summary_schema = FG_SCHEMA(
	struct fg_screen_summary,
	{ FG_KEY(struct fg_screen_summary, verdict, ENUM, REQUIRED), .names = verdict_names },
	{ FG_KEY(struct fg_screen_summary, line, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_screen_summary, job, INLINE, ALWAYS), .schema = &job_schema },
	{ FG_KEY(struct fg_screen_summary, tests, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_screen_summary, to_fix, TEXTS, ALWAYS) },
	{ FG_KEY(struct fg_screen_summary, also_red, TEXTS, ALWAYS) },
	{ FG_KEY(struct fg_screen_summary, problems, OBJECTS, ALWAYS), .schema = &problem_schema },
	{ FG_KEY(struct fg_screen_summary, missing, OBJECTS, ALWAYS), .schema = &missing_schema },
	{ FG_KEY(struct fg_screen_summary, passed, TEXTS, ALWAYS) });

static const struct fg_schema reruns_schema = FG_SCHEMA(
	struct fg_screen_reruns,
	{ FG_KEY(struct fg_screen_reruns, runs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_screen_reruns, passes, COUNT, ALWAYS) });

const struct fg_schema fg_screen_test_schema = FG_SCHEMA(
	struct fg_screen_test,
	{ FG_KEY(struct fg_screen_test, result, ENUM, REQUIRED), .names = result_names },
	{ FG_KEY(struct fg_screen_test, red, FLAG, REQUIRED) },
	{ FG_KEY(struct fg_screen_test, flags, TEXTS, REQUIRED) },
	{ FG_KEY(struct fg_screen_test, why, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_test, job, INLINE, ALWAYS), .schema = &job_schema },
	{ FG_KEY(struct fg_screen_test, signature, TEXT, ALWAYS) },
	{ FG_KEY_HAS(struct fg_screen_test, aliases, TEXTS) },
	{ FG_KEY(struct fg_screen_test, message, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_test, detail, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_test, issue, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_test, reruns, OBJECT, ALWAYS), .schema = &reruns_schema },
	{ FG_KEY(struct fg_screen_test, call, ENUM, ALWAYS), .names = fg_call_names },
	{ FG_KEY(struct fg_screen_test, shown, FLAG, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_screen_test, chance_new, SHARE) },
	{ FG_KEY(struct fg_screen_test, last_good, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_test, first_bad, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_test, rate, SHARE, OPTIONAL) },
	{ FG_KEY(struct fg_screen_test, ticket, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_test, owners, TEXTS, OPTIONAL) });

static const struct fg_schema passing_job_schema = FG_SCHEMA(
	struct fg_screen_job,
	{ FG_KEY(struct fg_screen_job, suite, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_job, run, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_job, commit, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_job, branch, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_job, cell, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screen_job, url, TEXT, OPTIONAL) });

const struct fg_schema fg_screen_pass_schema = FG_SCHEMA(
	struct fg_screen_test,
	{ FG_KEY(struct fg_screen_test, result, ENUM, REQUIRED), .names = result_names },
	{ FG_KEY(struct fg_screen_test, job, INLINE, ALWAYS), .schema = &passing_job_schema });

static const struct fg_schema signature_schema = FG_SCHEMA(
	struct fg_screened_signature,
	{ FG_KEY(struct fg_screened_signature, signature, TEXT, REQUIRED) },
	{ FG_KEY_HAS(struct fg_screened_signature, aliases, TEXTS) },
	{ FG_KEY(struct fg_screened_signature, message, TEXT, OPTIONAL) });

const struct fg_schema fg_screened_schema = FG_SCHEMA(
	struct fg_screened,
	{ FG_KEY(struct fg_screened, as_of, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_screened, suite, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_screened, last_flake, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_screened, signatures, OBJECTS, REQUIRED), .schema = &signature_schema },
	{ FG_KEY(struct fg_screened, flakes, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_screened, last_pass, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_screened, relapsed, FLAG, REQUIRED) },
	{ FG_KEY(struct fg_screened, clean_runs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_screened, clean, FLAG, ALWAYS) });
/* clang-format on */
