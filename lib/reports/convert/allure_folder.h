/*
 * Joins the files of one allure-results folder, for convert.c. Allure writes a file for each try of
 * each test, under a random name, so only the folder as a whole is a report.
 */
#ifndef FG_REPORTS_CONVERT_ALLURE_FOLDER_H
#define FG_REPORTS_CONVERT_ALLURE_FOLDER_H

#include "reports/convert/overlap.h"

/* Zero it to start. */
struct fg_allure_folder {
	FG_ARRAY(struct fg_job_report) files;
};

/*
 * Offer it every report in order. It takes ownership of Allure's, and returns whether this is one.
 * A report from elsewhere ends the folder, whose results then go to `next`.
 */
bool fg_allure_folder_add(struct fg_allure_folder *folder, struct fg_job_report *item,
			  struct fg_overlap *next);

/* Passes on what waits, and leaves the folder empty. */
void fg_allure_folder_end(struct fg_allure_folder *folder, struct fg_overlap *next);

#endif
