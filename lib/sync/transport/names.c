#include "sync/transport/names.h"

#include "base/sha256.h"
#include "io/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_DIGITS = 18 };

int64_t fg_transport_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * FG_SECOND + now.tv_nsec / 1000;
}

static bool parse_number(const char **at, int64_t *number)
{
	size_t digits = strspn(*at, "0123456789");

	if (!digits || digits > MAX_DIGITS || (*at)[digits] != '-')
		return false;
	*number = strtoll(*at, NULL, 10);
	*at += digits + 1;
	return true;
}

bool fg_file_id_parse(const char *path, struct fg_file_id *id)
{
	for (const char *const *area = FG_WORDS(FG_AREAS); *area; area++)
		if ((id->hash = fg_path_inside(path, *area)))
			return parse_number(&id->hash, &id->number) &&
			       parse_number(&id->hash, &id->time) &&
			       fg_sha256_is_file_name(id->hash, "");
	return false;
}

struct fg_file_id fg_file_id_of(const char *valid_path)
{
	struct fg_file_id id = { 0 };

	if (!fg_file_id_parse(valid_path, &id))
		fg_die("'%s' is not the name of a remote's file", valid_path);
	return id;
}

char *fg_file_id_path(const char *area, int64_t number, int64_t time, const struct fg_buf *bytes)
{
	return fg_format("%s/%" PRId64 "-%" PRId64 "-%s", area, number, time,
			 fg_sha256(fg_buf_text(bytes), bytes->length, FG_SHA256_DIGITS).hex);
}
