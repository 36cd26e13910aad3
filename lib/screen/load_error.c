/* Knows, from its row alone, an entry that a framework wrote in the place of missing tests. */
#include "formats/junit_dialect.h"
#include "screen/results.h"

#include <stdlib.h>
#include <string.h>

/* Ids keep no mark between their parts but "::", so the last two are taken for class and name. */
bool fg_outcome_is_load_error(const struct fg_outcome *outcome)
{
	char *id = fg_strdup(outcome->test), *name = id;
	const char *classname = "";

	for (char *gap; (gap = strstr(name, "::")); name = gap + 2) {
		*gap = '\0';
		classname = name;
	}
	bool from_python =
		outcome->failure->status == FG_ERROR && strstr(outcome->failure->detail, ".py");
	bool missing = fg_stands_for_missing_tests(classname, name, FG_GO) ||
		       (from_python && fg_stands_for_missing_tests(classname, name, FG_PYTEST));

	free(id);
	return missing;
}
