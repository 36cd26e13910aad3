#include "config/option_table.h"

#include "base/number.h"
#include "io/address.h"

/* The text that options point to, which is kept until the program ends. */
static fg_strings kept;

const char *fg_option_assign(const struct fg_option *option, const char *value)
{
	switch (option->type) {
	case FG_OPTION_FLAG:
		return fg_parse_bool(value, option->target) ? NULL : "expected yes or no";
	case FG_OPTION_TEXT:
		if (fg_equal(option->name, "store") && fg_is_address(value))
			fg_die("--store takes a folder on this machine, and '%s' is an address; give "
			       "it as --remote, or to fg-store push and pull",
			       fg_address_shown(value, NULL));
		fg_strings_add(&kept, value);
		*(const char **)option->target = kept.items[kept.count - 1];
		return NULL;
	case FG_OPTION_LIST:
		if (option->keeps_repeats || !fg_strings_have(option->target, value))
			fg_strings_add(option->target, value);
		return NULL;
	case FG_OPTION_COUNT:
		/* The bound keeps days-to-seconds and the like from overflowing. */
		return fg_parse_count(value, option->target) &&
				       *(long *)option->target <= 2000000000
			       ? NULL
			       : "expected a whole number from 0 to 2000000000";
	case FG_OPTION_SHARE:
		return fg_parse_share(value, option->target)
			       ? NULL
			       : "expected a number from 0 to 1, such as 0.75 or 75%";
	case FG_OPTION_TIME:
		return fg_parse_time(value, option->target);
	}
	return NULL;
}

void fg_setting_value(const struct fg_option *option, struct fg_buf *out)
{
	if (option->type == FG_OPTION_FLAG)
		fg_buf_adds(out, *(bool *)option->target ? "yes" : "no");
	else if (option->type == FG_OPTION_TEXT && *(const char **)option->target)
		fg_buf_adds(out, *(const char **)option->target);
	else if (option->type == FG_OPTION_COUNT)
		fg_buf_addf(out, "%ld", *(long *)option->target);
	else if (option->type == FG_OPTION_SHARE)
		fg_buf_addf(out, "%.12g", *(double *)option->target);
	else if (option->type == FG_OPTION_TIME)
		fg_buf_adds(out, fg_time_text(*(fg_time *)option->target).text);
}
