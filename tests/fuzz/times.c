/* Times, counts, shares and truth values: whatever is read must read the same as we write it. */
#include "fuzz.h"

#include "base/number.h"
#include "base/timestamp.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void check_time(const char *text)
{
	fg_time time, again;

	if (fg_parse_time(text, &time))
		return;
	struct fg_time_text spelt = fg_time_text(time);

	CHECK(!fg_parse_time(spelt.text, &again) && again == time);
	/* Our own spelling has a fast path, and this one has not. */
	*strchr(spelt.text, 'T') = ' ';
	CHECK(!fg_parse_time(spelt.text, &again) && again == time);
	CHECK(!fg_parse_time(fg_date_text(time).text, &again));
	CHECK(again <= time && time < again + FG_DAY);
}

static void check_numbers(const char *text)
{
	long count;
	double share, again;
	bool truth;

	if (fg_parse_count(text, &count))
		CHECK(count >= 0 && count == strtol(text, NULL, 10));
	if (fg_parse_share(text, &share)) {
		struct fg_percent shown = fg_percent(share);

		CHECK(share >= 0 && share <= 1);
		CHECK(fg_parse_share(shown.text + (*shown.text == '<'), &again));
		CHECK(fabs(share - again) <= 0.0051);
	}
	if (fg_parse_bool(text, &truth) && fg_parse_count(text, &count))
		CHECK(count == truth);
}

void fuzz_one(const struct fg_buf *input)
{
	check_time(input->data);
	check_numbers(input->data);
}
