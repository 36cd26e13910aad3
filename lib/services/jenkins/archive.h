/* Chooses which of a build's archived files to download in search of test reports, for jobs.c. */
#ifndef FG_SERVICES_JENKINS_ARCHIVE_H
#define FG_SERVICES_JENKINS_ARCHIVE_H

#include "io/json.h"

/*
 * Adds paths from the build's `artifacts`. Jenkins gives no sizes, so only a file that is named
 * like a report is taken. A folder of reports comes as one zip. Its path ends in "*.xml" or the
 * like, so that --only-artifact matches it as it would its files.
 */
void fg_jenkins_choose_files(const cJSON *artifacts, fg_strings *paths);

/* Where such a path is below its build's address. The caller frees it. */
char *fg_jenkins_file_address(const char *path);

#endif
