#include "base/number.h"

#include "base/alloc.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool fg_parse_count(const char *text, long *count)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return false;
	errno = 0;
	*count = strtol(text, &end, 10);
	/* Three zeros would be a thousands group. */
	if ((*end == '.' || *end == ',') && strspn(end + 1, "0") < 3)
		end += 1 + strspn(end + 1, "0");
	return !errno && !*end;
}

bool fg_parse_share(const char *text, double *share)
{
	char copy[40], *end;

	if (snprintf(copy, sizeof(copy), "%s", text) >= (int)sizeof(copy))
		return false;
	char *comma = strchr(copy, ',');

	if (comma)
		*comma = '.';
	*share = strtod(copy, &end);
	if (end == copy)
		return false;
	end += strspn(end, " ");
	if (*end == '%') {
		*share /= 100;
		end++;
	}
	return !*end && *share >= 0 && *share <= 1;
}

bool fg_parse_bool(const char *text, bool *truth)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on",
					     "0",  "1",	  "n",	   "y",	   "0.0", "1.0" };

	for (size_t i = 0; i < FG_LENGTH(words); i++)
		if (!strcasecmp(text, words[i])) {
			*truth = i % 2;
			return true;
		}
	return false;
}

struct fg_percent fg_percent(double share)
{
	struct fg_percent out;
	double percent = 100 * FG_MAX(0, FG_MIN(1, share));

	if (percent > 0 && percent < 0.01)
		snprintf(out.text, sizeof(out.text), "<0.01%%");
	else if (percent > 99 && percent < 100)
		snprintf(out.text, sizeof(out.text), "%.1f%%", FG_MIN(percent, 99.9));
	else
		snprintf(out.text, sizeof(out.text), "%.*f%%",
			 percent == 0 || percent >= 9.95 ? 0
			 : percent >= 0.995		 ? 1
							 : 2,
			 percent);
	return out;
}
