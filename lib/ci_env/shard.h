/*
 * Reads the environment variables that say which shard of a suite this job runs. job.c adds that to
 * the job's name, and the screen expects only a shard's share of the tests. No CI system is needed.
 */
#ifndef FG_CI_ENV_SHARD_H
#define FG_CI_ENV_SHARD_H

#include "records/shard.h"

/* Sets the index and the total, and returns whether the suite has several shards. */
bool fg_ci_env_shard(struct fg_shard *shard);

/* That total, or 0. */
long fg_ci_env_shards(void);

/* On Azure Pipelines, this job's name within its matrix; otherwise "". */
const char *fg_ci_env_azure_matrix_leg(void);

#endif
