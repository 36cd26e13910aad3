/*
 * Reads a build's test report, which is what Jenkins made of its JUnit files, for jobs.c and
 * source.c. It is one document of any size, so it is read in pages.
 */
#ifndef FG_SERVICES_JENKINS_TEST_REPORT_H
#define FG_SERVICES_JENKINS_TEST_REPORT_H

#include "services/jenkins/project.h"

#include <limits.h>

/* The part of a pipeline's report that one stage or parallel branch published. */
struct fg_jenkins_cell {
	const char *name; /* "" for what is outside any stage */
	long start, end;  /* its suites are among those at these places; `end` is left out */
	bool failed;
	fg_text_list blocks; /* the names of all the stages and branches around it */
};

typedef FG_LIST(struct fg_jenkins_cell) fg_jenkins_cells;

#define FG_JENKINS_ALL_SUITES ((struct fg_jenkins_cell){ .name = "", .end = INT_MAX })

/* Adds the cells of the build at `url`. Only if it has failed tests is any test read. */
bool fg_jenkins_list_cells(struct fg_jenkins_project *project, const char *url,
			   bool has_failed_tests, fg_jenkins_cells *cells,
			   struct fg_remote_error *error);

/* Replaces `bytes` with one cell's part, in the form that formats/jenkins.c reads. */
enum fg_ci_file_status fg_jenkins_download_report(struct fg_jenkins_project *project,
						  const char *url, struct fg_jenkins_cell cell,
						  size_t limit, struct fg_buf *bytes,
						  struct fg_remote_error *error);

#endif
