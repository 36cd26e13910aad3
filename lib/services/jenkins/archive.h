/* Chooses which of a build's archived files to download in search of test reports, for jobs.c. */
#ifndef FG_SERVICES_JENKINS_ARCHIVE_H
#define FG_SERVICES_JENKINS_ARCHIVE_H

#include "io/json.h"

/*
 * Adds paths from the build's `artifacts`. Jenkins gives no sizes, so only a file that is named
 * like a report is taken. A path that ends in a slash is a folder of reports, to be had as one zip;
 * "/" is the whole archive.
 */
void fg_jenkins_choose_files(const cJSON *artifacts, fg_strings *paths);

/* Where such a path is below its build's address. The caller frees it. */
char *fg_jenkins_file_address(const char *path);

#endif
