#include "io/spreadsheet.h"

#include "base/text.h"

#include <string.h>

/* Excel puts a value with a comma or a quote in quotes, even between tabs. */
static bool is_quoted(const char *text, size_t length)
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

	if (!is_quoted(text, length))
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

char *fg_spreadsheet_restore(char *text, bool in_tsv)
{
	text = fg_trim_pasted(text);
	if (in_tsv)
		drop_excel_quotes(text);
	return without_formula(text);
}

bool fg_spreadsheet_csv_quoted(const char *text, size_t length)
{
	return is_quoted(text, length) && text[1] != '"' && strstr(text, "\"\"");
}

bool fg_spreadsheet_rounded(const char *text)
{
	if (text[0] < '1' || text[0] > '9')
		return false;
	bool point = text[1] == '.' || text[1] == ',';

	if (!point && (text[1] | 0x20) != 'e')
		return false;
	text += point ? 2 + strspn(text + 2, "0123456789") : 1;
	/* With neither a point nor a sign, 1e23456 is a short hash. */
	return (*text | 0x20) == 'e' && (point || text[1] == '+') && text[1] &&
	       !text[1 + strspn(text + 1, "+0123456789")];
}
