#include "records/untyped.h"

#include "base/alloc.h"

bool fg_record_is_screened(const cJSON *record)
{
	return fg_json_get(record, "screen") && !fg_json_get(record, "verdict") &&
	       (fg_json_is(record, "kind", "test") || fg_json_is(record, "kind", "summary"));
}

const cJSON *fg_record_main_signature(const cJSON *test, bool is_break)
{
	const cJSON *chosen = NULL, *signature;

	cJSON_ArrayForEach (signature, fg_json_get(test, "signatures"))
		if (!chosen ||
		    (is_break && fg_json_time(signature, "last") > fg_json_time(chosen, "last")))
			chosen = signature;
	return chosen;
}

long fg_record_more_tests(const cJSON *test)
{
	return FG_MIN(FG_MAX(fg_json_count(test, "more_tests"), 0), INT32_MAX);
}
