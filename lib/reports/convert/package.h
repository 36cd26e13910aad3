/*
 * Names the package that a report belongs to, from its path or its suite. In a repository of
 * several packages two tests may have the same id, and only this tells them apart; see
 * stats/history/packages.h.
 *
 * It depends on nothing but the one report, so that a sweep and fg-test give the same name. A wrong
 * name does no harm unless one id keeps coming from two.
 */
#ifndef FG_REPORTS_CONVERT_PACKAGE_H
#define FG_REPORTS_CONVERT_PACKAGE_H

#include "reports/convert/run_guesser.h"

/* Sets the package in the report's id. Its job must have all its columns. */
void fg_report_find_package(struct fg_job_report *item);

#endif
