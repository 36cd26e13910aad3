#include "reports/convert/package.h"

#include "io/files.h"
#include "records/shard.h"
#include "reports/convert/path_words.h"
#include "reports/discover/walk.h"
#include "secrets/redact.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whether `name` has `value` as whole words. */
static bool has_value(const char *name, const char *value)
{
	for (const char *at = name; value && *value && (at = strstr(at, value)); at++)
		if ((at == name || !isalnum((unsigned char)at[-1])) &&
		    !isalnum((unsigned char)at[strlen(value)]))
			return true;
	return false;
}

/* Packages lie inside the folders of a run, a cell or a shard, and never around them. */
static bool names_job(const char *name, const char *words, const struct fg_job_values *job)
{
	struct fg_shard shard;

	for (size_t column = FG_COL_RUN; column <= FG_COL_CELL; column++)
		if (has_value(name, job->values[column]))
			return true;
	for (const char *at = name; *at; at++)
		if (isdigit((unsigned char)*at) && (at == name || !isalpha((unsigned char)at[-1])))
			return true;
	return fg_shard_in_name(name, &shard) || fg_names_platform(name) ||
	       (*words &&
		has_value(job->values[FG_COL_CELL] ? job->values[FG_COL_CELL] : "", words));
}

/* Returns whether the name ends the search: it is the package's, or the job's. */
static bool try_name(struct fg_job_report *item, const char *name)
{
	struct fg_buf words = { 0 }, redacted = { 0 };

	fg_add_telling_words(&words, name);
	bool of_job = names_job(name, fg_buf_text(&words), &item->job), found = words.length > 0;

	if (found && !of_job) {
		fg_buf_add_redacted(&redacted, name);
		if (fg_equal(fg_buf_text(&redacted), name) &&
		    words.length == fg_package_length(words.data))
			snprintf(item->id.package, sizeof(item->id.package), "%s", words.data);
	}
	fg_buf_release(&words);
	fg_buf_release(&redacted);
	return found || of_job;
}

/* A suite that is run in a package's own folder writes its report there, or in no named place. */
static void try_current_folder(struct fg_job_report *item)
{
	char *here = fg_realpath("."), *top = fg_find_upwards(here, ".git");

	if (top && !fg_equal(top, here))
		try_name(item, fg_file_name(here));
	free(top);
	free(here);
}

/* A suite that is named after its class or file adds nothing to the ids. */
static void try_suite(struct fg_job_report *item)
{
	const struct fg_results *report = &item->report;
	const char *suite = fg_results_text(report, report->suite);

	if (report->results.count &&
	    !strstr(fg_results_text(report, fg_reported_id(report->results.items)), suite))
		try_name(item, suite);
}

/* Maven and Gradle put a module's reports below its "target" or "build", in a folder of any name.
 */
static size_t folders_above_output(const fg_strings *names)
{
	for (size_t i = names->count - 1; i--;)
		if (FG_EQUALS_ANY(names->items[i], "target", "build"))
			return i;
	return names->count - 1;
}

void fg_report_find_package(struct fg_job_report *item)
{
	bool this_job = item->id.origin == FG_RUN_FROM_CI || item->id.origin == FG_RUN_GIVEN;
	const char *path = item->below ? item->path + item->below : fg_path_from_here(item->path);
	fg_strings names = { 0 };
	bool ended = false;

	if (*path != '/' && !fg_equal(path, FG_STANDARD_INPUT))
		fg_path_split(path, &names);
	for (size_t i = names.count ? folders_above_output(&names) : 0; i-- && !ended;)
		ended = try_name(item, names.items[i]);
	if (!ended && this_job && !item->below)
		try_current_folder(item);
	/* Several packages may write to one folder. A TEST-*.xml is named after a class. */
	if (!*item->id.package && names.count > 1 && item->id.origin != FG_RUN_GUESSED &&
	    !fg_starts_with(names.items[names.count - 1], "TEST-"))
		try_name(item, names.items[names.count - 1]);
	if (!*item->id.package)
		try_suite(item);
	fg_strings_release(&names);
}
