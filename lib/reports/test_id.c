#include "reports/test_id.h"

#include "base/sha256.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { ID_LIMIT = 2000, HASH_DIGITS = 12, DOTTED_LIMIT = 512 };

void fg_tidy_source_path(struct fg_buf *path)
{
	size_t start = 0, end = path->length;

	if (!end)
		return;
	for (char *slash = path->data; (slash = strchr(slash, '\\'));)
		*slash = '/';
	while (end && isdigit((unsigned char)path->data[end - 1]))
		end--;
	if (end && end < path->length && path->data[end - 1] == ':')
		fg_buf_cut(path, end - 1);
	if (fg_starts_with(path->data, "file://"))
		start = strlen("file://");
	while (fg_starts_with(path->data + start, "./"))
		start += 2;
	memmove(path->data, path->data + start, path->length - start);
	fg_buf_cut(path, fg_utf8_clip(path->data, path->length - start, ID_LIMIT));
}

bool fg_is_absolute_path(const char *path)
{
	return path[0] == '/' ||
	       (isalpha((unsigned char)path[0]) && path[1] == ':' && path[2] == '/');
}

/* ".tests.unit.cart." for tests/Unit/Cart and for Tests\Unit\Cart. */
static void dotted(char out[DOTTED_LIMIT], const char *text, size_t length)
{
	size_t used = 0;

	out[used++] = '.';
	for (size_t i = 0; i < length && used < DOTTED_LIMIT - 2; i++) {
		char c = text[i];

		if (c != '/' && c != '\\' && c != ':' && c != '$' && c != '.')
			out[used++] = (char)tolower((unsigned char)c);
		else if (out[used - 1] != '.')
			out[used++] = '.';
	}
	out[used++] = '.';
	out[used] = '\0';
}

/* As tests.test_a.Group does tests/test_a.py, or shop.CartTest src/test/shop/CartTest.java. */
static bool class_names_file(const char *classname, const char *path)
{
	const char *extension = strrchr(path, '.');
	char class_words[DOTTED_LIMIT], path_words[DOTTED_LIMIT];

	dotted(class_words, classname, strlen(classname));
	dotted(path_words, path,
	       extension && !strchr(extension, '/') ? (size_t)(extension - path) : strlen(path));
	return strstr(class_words, path_words) ||
	       (strpbrk(classname, "./\\") && fg_ends_with(path_words, class_words));
}

static void add_part(struct fg_buf *id, const char *part)
{
	if (!*part)
		return;
	if (id->length)
		fg_buf_add(id, "::", 2);
	fg_buf_adds(id, part);
}

void fg_test_id(struct fg_buf *id, const char *path, const char *classname, const char *name)
{
	/* A report does not say where the checkout starts, so only the file's name is stable. */
	if (fg_is_absolute_path(path))
		path = strrchr(path, '/') + 1;
	fg_buf_cut(id, 0);
	if (*path && !class_names_file(classname, path))
		add_part(id, path);
	add_part(id, classname);
	add_part(id, name);
	if (id->length <= ID_LIMIT)
		return;
	struct fg_sha256 digest = fg_sha256(id->data, id->length, HASH_DIGITS);

	fg_buf_cut(id, fg_utf8_clip(id->data, id->length, ID_LIMIT - HASH_DIGITS - 1));
	fg_buf_addf(id, "~%s", digest.hex);
}
