#include "reports/convert/copies.h"

#include "base/text.h"
#include "formats/registry.h"
#include "io/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* What a report says of one method, over all its tries and sets of arguments. */
enum { PASSED = 1, SKIPPED = 2, FAILED = 4, FAILED_LAST = 8, NAMES_ARGUMENTS = 16, IS_COPY = 32 };

struct methods {
	struct fg_map names;
	FG_ARRAY(unsigned) flags;   /* by name */
	FG_ARRAY(uint32_t) of_rows; /* the name of each result */
};

/* A framework's own report. */
struct primary {
	struct fg_copy_candidate *candidate;
	struct methods methods;
	uint64_t job;
	size_t folder_length; /* of the start of its path, below which its copies lie */
};

/* Both frameworks start the last word of a class or suite with a capital. */
bool fg_may_be_copy(const struct fg_results *report)
{
	const char *id =
		fg_results_text(report, report->results.count ? report->results.items->test : 0);
	const char *word = strstr(id, "::");

	while (word && word > id && word[-1] != '.')
		word--;
	return word && isupper((unsigned char)*word);
}

/*
 * Sets `name` to the id as TestNG's own report has it. Its JUnit files put "@BeforeClass " before a
 * set-up's name, and Surefire and Gradle add a data provider's row: "adds[1](1)". True if that did.
 */
static bool set_method(struct fg_buf *name, const char *id)
{
	const char *mark = strstr(id, "::"), *method = mark ? mark + 2 : id;

	fg_buf_set(name, "");
	fg_buf_add(name, id, (size_t)(method - id));
	if (FG_STARTS_WITH_ANY(method, "@Before", "@After") && strchr(method, ' '))
		method = strchr(method, ' ') + 1;
	size_t length = strcspn(method, "[ ");
	bool has_arguments = method[length] == '[' && fg_ends_with(method, ")");

	fg_buf_add(name, method, has_arguments ? length : strlen(method));
	return has_arguments;
}

static struct methods methods_of(const struct fg_results *report)
{
	const struct fg_reported_result *results = report->results.items;
	struct methods methods = { 0 };
	struct fg_buf name = { 0 };

	for (size_t i = 0; i < report->results.count; i++) {
		bool has_arguments = set_method(&name, fg_results_text(report, results[i].test));
		uint32_t number = fg_map_adds(&methods.names, name.data);

		if (number == methods.flags.count)
			FG_PUSH(methods.flags, 0);
		FG_PUSH(methods.of_rows, number);
		unsigned *flags = &methods.flags.items[number];

		if (results[i].try > 1)
			*flags &= ~(unsigned)FAILED_LAST;
		*flags |= fg_result_failed(&results[i])	 ? FAILED | FAILED_LAST
			  : results[i].status == FG_PASS ? PASSED
							 : SKIPPED;
		*flags |= has_arguments && report->format == FG_JUNIT ? NAMES_ARGUMENTS : 0;
	}
	fg_buf_release(&name);
	return methods;
}

static void release_methods(struct methods *methods)
{
	fg_map_release(&methods->names);
	free(methods->flags.items);
	free(methods->of_rows.items);
}

static size_t folder_length(const char *path)
{
	/* Gradle has TestNG's files in build/reports/tests, and its own in build/test-results. */
	const char *gradle = strstr(path, "reports/tests/");

	return (size_t)((gradle ? gradle : fg_file_name(path)) - path);
}

static bool may_copy(const struct fg_job_report *item, uint64_t job, const struct primary *primary)
{
	const struct fg_results *copy = &item->report, *own = &primary->candidate->item->report;

	if (job != primary->job || (copy->time != FG_NO_TIME && own->time != FG_NO_TIME &&
				    llabs(copy->time - own->time) > FG_DAY))
		return false;
	return copy->format == FG_JUNIT || (copy->format == own->format && own->is_merged &&
					    !copy->is_merged && copy->time <= own->time);
}

/* Of the reports that may be its source, the one whose folder is nearest above it. */
static struct primary *source_of(const struct fg_job_report *item, struct primary *primaries,
				 size_t count)
{
	uint64_t job = fg_job_hash(&item->job);
	struct primary *best = NULL;
	size_t best_score = 0;

	for (struct primary *primary = primaries; primary < primaries + count; primary++) {
		const struct fg_job_report *own = primary->candidate->item;

		if (!may_copy(item, job, primary))
			continue;
		/* If nothing names the run, a report in another folder may be another run's. */
		size_t score = !strncmp(item->path, own->path, primary->folder_length)
				       ? 2 * (primary->folder_length + 2) + own->report.is_merged
				       : item->job.values[FG_COL_RUN] != NULL;

		if (score > best_score) {
			best_score = score;
			best = primary;
		}
	}
	return best;
}

/* Whether what `item` says of a method is all in what its framework's own report says. */
static bool is_covered(const struct fg_job_report *item, unsigned copy,
		       const struct fg_results *source, unsigned own)
{
	if (copy & PASSED && !(own & PASSED))
		return false;
	if (!(copy & FAILED) || own & FAILED_LAST)
		return true;
	/* TestNG 6 writes a skip as an error there. */
	if (own & SKIPPED && strstr(item->path, "junitreports/"))
		return true;
	/* A failure with no pass beside it is an earlier try only if it came before a merge. */
	return own & FAILED &&
	       (copy & PASSED || (source->is_merged && item->report.time != FG_NO_TIME &&
				  item->report.time <= source->time));
}

static void remove_marked(struct fg_copy_candidate *candidate, const struct methods *methods)
{
	struct fg_results *report = &candidate->item->report;
	bool lost_mark = false;
	size_t kept = 0;

	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported_result *result = &report->results.items[i];

		if (methods->flags.items[methods->of_rows.items[i]] & IS_COPY)
			lost_mark |= fg_starts_with(fg_results_text(report, result->detail),
						    FG_INCOMPLETE_MARK);
		else
			report->results.items[kept++] = *result;
	}
	candidate->shrank |= kept < report->results.count;
	report->results.count = kept;
	if (lost_mark && kept && report->warning)
		fg_results_mark_incomplete(report, report->warning);
}

static void mark_copies(const struct fg_job_report *item, struct methods *methods,
			struct primary *primary)
{
	for (uint32_t i = 0; i < methods->flags.count; i++) {
		uint32_t number =
			fg_map_finds(&primary->methods.names, fg_map_key(&methods->names, i));

		if (number == FG_NONE)
			continue;
		unsigned *copy = &methods->flags.items[i];
		unsigned *own = &primary->methods.flags.items[number];

		/* An id for each row of a data provider is worth more than their retries. */
		if (*copy & NAMES_ARGUMENTS) {
			*own |= *copy & FAILED || !(*own & FAILED_LAST) ? IS_COPY : 0;
		} else if (is_covered(item, *copy, &primary->candidate->item->report, *own)) {
			*copy |= IS_COPY;
			primary->candidate->has_copies = true;
		}
	}
}

void fg_remove_copies(struct fg_copy_candidate *reports, size_t count)
{
	FG_ARRAY(struct primary) primaries = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct fg_job_report *item = reports[i].item;

		if (item->report.is_primary)
			FG_PUSH(primaries, (struct primary){ &reports[i], methods_of(&item->report),
							     fg_job_hash(&item->job),
							     folder_length(item->path) });
	}
	for (size_t i = 0; primaries.count && i < count; i++) {
		const struct fg_job_report *item = reports[i].item;
		struct primary *source =
			item->report.is_primary ? NULL
						: source_of(item, primaries.items, primaries.count);

		if (!source)
			continue;
		struct methods methods = methods_of(&item->report);

		mark_copies(item, &methods, source);
		remove_marked(&reports[i], &methods);
		release_methods(&methods);
	}
	for (size_t i = 0; i < primaries.count; i++) {
		struct primary *part = &primaries.items[i];
		struct primary *merged =
			source_of(part->candidate->item, primaries.items, primaries.count);

		if (merged)
			mark_copies(part->candidate->item, &part->methods, merged);
	}
	for (size_t i = 0; i < primaries.count; i++) {
		remove_marked(primaries.items[i].candidate, &primaries.items[i].methods);
		release_methods(&primaries.items[i].methods);
	}
	free(primaries.items);
}
