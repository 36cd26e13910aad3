/* Gathers the clues: from the input record, the store and the test's source. */
#include "audit/clues/clues.h"
#include "audit/clues/source.h"
#include "store/jsonl/findings.h"
#include "store/sweeps/lookup.h"

#include <stdlib.h>

static void expect(struct fg_audit *audit, const cJSON *failure)
{
	fg_audit_failures_expect(&audit->failures,
				 (struct fg_failure){ .message = fg_json_text(failure, "message"),
						      .detail = fg_json_text(failure, "detail") });
}

/* Failures that came and went are the flake. The others may be a break that was mended. */
static bool expect_failures_of(struct fg_audit *audit, const cJSON *record)
{
	const cJSON *signatures = fg_json_get(record, "signatures"), *each;
	bool any_transient = false;

	cJSON_ArrayForEach (each, signatures)
		any_transient |= fg_json_count(each, "transient") > 0;
	cJSON_ArrayForEach (each, signatures)
		if (!any_transient || fg_json_count(each, "transient"))
			expect(audit, each);
	expect(audit, record);
	return audit->failures.list.count > 0;
}

static void read_finding(struct fg_clues *clues, struct fg_audit *audit, const cJSON *record)
{
	struct fg_arena arena = { 0 };
	struct fg_finding finding;
	bool found = fg_finding_of_record(record, &finding, &arena) ||
		     fg_finding_load(audit->store, audit->test, &finding, &arena);

	clues->found_axis = fg_strdup(found ? finding.axis : "");
	for (size_t i = 0; found && i < finding.polluters.count; i++)
		fg_strings_add(&clues->polluters, finding.polluters.items[i]);
	/* An earlier audit's failure would only confirm that audit. */
	if (found && !fg_equal(finding.by, "fg-audit") && !audit->failures.from_history)
		fg_audit_failures_expect(&audit->failures,
					 (struct fg_failure){ .message = finding.message });
	fg_arena_release(&arena);
}

void fg_clues_read(struct fg_clues *clues, struct fg_audit *audit, const cJSON *record)
{
	fg_record_list swept = { 0 };
	const cJSON *history = record;

	if (!expect_failures_of(audit, history)) {
		history = fg_sweep_record_of(audit->store, audit->test, &swept);
		expect_failures_of(audit, history);
	}
	audit->failures.from_history = audit->failures.list.count > 0;
	clues->cause = fg_strdup(fg_json_text(history, "cause.name"));
	clues->source = fg_test_source(audit->test, audit->file);
	read_finding(clues, audit, record);
	fg_record_list_release(&swept);
}

void fg_clues_release(struct fg_clues *clues)
{
	free(clues->source);
	free(clues->cause);
	free(clues->found_axis);
	fg_strings_release(&clues->polluters);
}
