#include "reports/convert/path_words.h"

#include "base/regex.h"
#include "io/archive.h"
#include "io/files.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SEPARATORS "-_ ,()[]."

const char *fg_path_from_here(const char *path)
{
	char here[PATH_MAX];

	if (*path == '/' && getcwd(here, sizeof(here)) && fg_path_is_below(path, here))
		path += strlen(here) + 1;
	while (fg_starts_with(path, "./"))
		path += 2;
	return path;
}

void fg_path_split(const char *path, fg_strings *names)
{
	bool in_archive = false;

	for (size_t length; (length = strcspn(path += strspn(path, "/"), "/")); path += length) {
		char *name = fg_strndup(path, fg_archive_stem_length(path, length));
		char *dot = strrchr(name, '.');

		if (!path[length] && dot && isalpha((unsigned char)dot[1]))
			*dot = '\0';
		/* An archive often holds one folder of its own name. */
		if (in_archive && fg_equal(name, names->items[names->count - 1]))
			free(name);
		else
			FG_PUSH(*names, name);
		in_archive = fg_archive_stem_length(path, length) < length;
	}
}

/* The dot in 3.12 and the underscore in x86_64 end no word. */
static size_t word_length(const char *word)
{
	size_t length = strcspn(word, SEPARATORS);

	while (length && word[length] && strchr("._", word[length]) &&
	       isdigit((unsigned char)word[length - 1]) && isdigit((unsigned char)word[length + 1]))
		length += 1 + strcspn(word + length + 1, SEPARATORS);
	return length;
}

static bool is_generic(const char *word)
{
	return FG_EQUALS_ANY(word, "test", "tests", "result", "results", "testresults", "report",
			     "reports", "junit", "xunit", "nunit", "xml", "json", "trx", "tap",
			     "ctrf", "allure", "surefire", "failsafe", "pytest", "jest", "vitest",
			     "mocha", "rspec", "nextest", "build", "target", "out", "output", "tmp",
			     "log", "logs", "artifact", "artifacts", "coverage", "ci", "run",
			     "runs", "job", "attempt", "retry", "rerun");
}

void fg_add_telling_words(struct fg_buf *out, const char *name)
{
	for (size_t length; (length = word_length(name += strspn(name, SEPARATORS)));
	     name += length) {
		char *word = fg_lowercase(fg_strndup(name, length));

		if (!is_generic(word)) {
			fg_buf_adds(out, out->length ? "-" : "");
			fg_buf_add(out, name, length);
		}
		free(word);
	}
}

bool fg_names_platform(const char *name)
{
	static struct fg_regex platform = {
		.source =
			"(?i)(?<![a-z])(?:(?:linux|ubuntu|debian|alpine|fedora|centos|windows|win|"
			"macos|mac|osx|darwin|freebsd|android|ios|x86|x64|amd64|arm|aarch64|"
			"chrome|chromium|firefox|webkit|safari|gcc|clang|msvc)(?![a-z])|"
			"(?:py|python|pypy|node|java|jdk|ruby|go|php|net)[-_ ]?\\d)"
	};
	struct fg_regex_match match;

	return fg_regex_search(&platform, name, strlen(name), 0, &match);
}
