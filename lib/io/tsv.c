#include "io/tsv.h"

#include <string.h>

static const char plain[] = "\t\n\r\\", letters[] = "tnr\\";

void fg_tsv_escape(struct fg_buf *out, const char *text)
{
	for (;; text++) {
		size_t ordinary = strcspn(text, plain);

		fg_buf_add(out, text, ordinary);
		text += ordinary;
		if (!*text)
			return;
		fg_buf_addc(out, '\\');
		fg_buf_addc(out, letters[strchr(plain, *text) - plain]);
	}
}

size_t fg_tsv_unescape(char *text, size_t length)
{
	const char *first = memchr(text, '\\', length);
	size_t kept = first ? (size_t)(first - text) : length;

	for (size_t i = kept; i < length; i++) {
		if (text[i] != '\\') {
			text[kept++] = text[i];
			continue;
		}
		/* Any other backslash stands for itself, as in a Windows path typed by hand. */
		const char *letter =
			i + 1 < length && text[i + 1] ? strchr(letters, text[i + 1]) : NULL;

		text[kept++] = letter ? plain[letter - letters] : text[i];
		i += letter != NULL;
	}
	text[kept] = '\0';
	return kept;
}
