#include "io/spreadsheet.h"

#include "base/text.h"

bool fg_spreadsheet_quoted(const char *text, size_t length)
{
	if (length < 3 || text[0] != '"' || text[length - 1] != '"' ||
	    strcspn(text + 1, ",\"") == length - 2)
		return false;
	for (size_t i = 1; i < length - 1; i++)
		if (text[i] == '"' && (text[++i] != '"' || i == length - 1))
			return false;
	return true;
}

static void drop_excel_quotes(char *text)
{
	size_t length = strlen(text);

	if (!fg_spreadsheet_quoted(text, length))
		return;
	char *to = text;

	for (size_t i = 1; i < length - 1; i++) {
		i += text[i] == '"';
		*to++ = text[i];
	}
	*to = '\0';
}

/* ="0123" is how a spreadsheet is kept from taking an id for a number. */
static char *without_formula(char *text)
{
	size_t length = fg_starts_with(text, "=\"") ? strcspn(text + 2, "\"") : 0;

	if (!length || !fg_equal(text + 2 + length, "\""))
		return text;
	text[2 + length] = '\0';
	return text + 2;
}

char *fg_spreadsheet_restore(char *text, bool may_be_quoted)
{
	text = fg_trim_pasted(text);
	if (may_be_quoted)
		drop_excel_quotes(text);
	return without_formula(text);
}
