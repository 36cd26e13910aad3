/* What one build was: how it ended, and which code it tested. build_list.c and source.c use it. */
#ifndef FG_SERVICES_JENKINS_BUILD_H
#define FG_SERVICES_JENKINS_BUILD_H

#include "records/schema.h"

/* The fields that fg_jenkins_outcome() reads, and those that fg_jenkins_build_read() does. */
#define FG_JENKINS_OUTCOME_ACTIONS "failCount,totalCount,urlName,causes[shortDescription]"
#define FG_JENKINS_OUTCOME_FIELDS "number,result,building,inProgress,timestamp,duration"
#define FG_JENKINS_BUILD_TREE                                                                      \
	FG_JENKINS_OUTCOME_FIELDS                                                                  \
	",actions[" FG_JENKINS_OUTCOME_ACTIONS                                                     \
	",parameters[name],remoteUrls,lastBuiltRevision[SHA1,branch[name]],"                       \
	"revision[hash,pullHash,origin[hash]]]"

struct fg_jenkins_outcome {
	const char *conclusion; /* as in remote/ci_run.h; of a running build, how it stands */
	bool running, has_test_report, has_failed_tests;
};

struct fg_jenkins_outcome fg_jenkins_outcome(const cJSON *build);

struct fg_jenkins_build {
	long number;
	fg_time created;
	const char *conclusion; /* "" while it runs */
	const char *event;
	const char *commit, *branch; /* of the project's own code, or "" if that is unclear */
	bool pull_request, has_test_report;
};

/* For keeping a list of them between fetches. */
extern const struct fg_schema fg_jenkins_build_schema;

/*
 * `project` is the job's path, and `repository` names its code's, or is NULL. They tell the
 * project's own checkout from a library's.
 */
struct fg_jenkins_build fg_jenkins_build_read(const cJSON *json, const char *project,
					      const char *repository, struct fg_arena *arena);

#endif
