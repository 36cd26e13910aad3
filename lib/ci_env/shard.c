#include "ci_env/shard.h"

#include "base/number.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* CI systems set the first few. People set the others, or a tool that splits their suite does. */
static const struct shard_variables {
	const char *index, *total;
} shard_variables[] = {
	{ "CIRCLE_NODE_INDEX", "CIRCLE_NODE_TOTAL" },
	{ "BUILDKITE_PARALLEL_JOB", "BUILDKITE_PARALLEL_JOB_COUNT" },
	{ "SYSTEM_JOBPOSITIONINPHASE", "SYSTEM_TOTALJOBSINPHASE" },
	{ "CI_NODE_INDEX", "CI_NODE_TOTAL" },
	{ "KNAPSACK_PRO_CI_NODE_INDEX", "KNAPSACK_PRO_CI_NODE_TOTAL" },
	{ "TEST_SHARD_INDEX", "TEST_TOTAL_SHARDS" },
	{ "GTEST_SHARD_INDEX", "GTEST_TOTAL_SHARDS" },
	{ "SHARD_INDEX", "SHARD_TOTAL" },
	{ "SHARD_INDEX", "SHARD_COUNT" },
	{ "SHARD_INDEX", "TOTAL_SHARDS" },
	{ "SPLIT_INDEX", "SPLIT" },
	/* Last, since Bitbucket's group may hold other steps too. */
	{ "BITBUCKET_PARALLEL_STEP", "BITBUCKET_PARALLEL_STEP_COUNT" },
};

/* A job without a strategy is called "__default", and shards "Job1", "Job2" and so on. */
const char *fg_ci_env_azure_matrix_leg(void)
{
	const char *phase = getenv("SYSTEM_PHASENAME"), *name = getenv("SYSTEM_JOBNAME");
	long number;

	if (!phase || !name || FG_EQUALS_ANY(name, phase, "__default") ||
	    (!strncasecmp(name, "Job", strlen("Job")) &&
	     fg_parse_count(name + strlen("Job"), &number)))
		return "";
	return name;
}

/* GitLab and Azure number a matrix of platforms as they do shards. Only the job's name tells. */
static bool may_number_matrix(const char *index)
{
	const char *gitlab = getenv("GITLAB_CI");

	if (fg_equal(index, "CI_NODE_INDEX"))
		return gitlab && *gitlab;
	return fg_equal(index, "SYSTEM_JOBPOSITIONINPHASE") && *fg_ci_env_azure_matrix_leg();
}

static bool read_count(const char *variable, long *count)
{
	const char *value = getenv(variable);

	return value && fg_parse_count(value, count);
}

bool fg_ci_env_shard(struct fg_shard *shard)
{
	for (size_t i = 0; i < FG_LENGTH(shard_variables); i++) {
		const struct shard_variables *names = &shard_variables[i];

		if (!may_number_matrix(names->index) && read_count(names->index, &shard->index) &&
		    read_count(names->total, &shard->total) && shard->total > 1 &&
		    shard->index <= shard->total)
			return true;
	}
	return false;
}

long fg_ci_env_shards(void)
{
	struct fg_shard shard;

	return fg_ci_env_shard(&shard) ? shard.total : 0;
}
