#include "render/text/reproduce.h"

#include "base/text.h"
#include "secrets/redact.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* "tests.test_io.TestRead::test_big[1]" is scope "tests.test_io.TestRead" and name "test_big[1]".
 */
struct id {
	char *scope;
	const char *name;
};

static struct id split_id(const cJSON *record)
{
	const char *test = fg_json_text(record, "test"), *file = fg_json_text(record, "file");
	const char *gap = strstr(test, "::");

	if (gap && (size_t)(gap - test) == strlen(file) && fg_starts_with(test, file) &&
	    strstr(gap + 2, "::")) {
		test = gap + 2;
		gap = strstr(test, "::");
	}
	return (struct id){ fg_strndup(test, gap ? (size_t)(gap - test) : 0),
			    gap ? gap + 2 : test };
}

static bool is_dotted(const char *scope)
{
	return *scope && !scope[strspn(scope, WORD ".$")];
}

static bool is_pytest(const struct id *id, const char *file)
{
	return is_dotted(id->scope) &&
	       (fg_ends_with(file, ".py") || (!*file && fg_starts_with(id->name, "test_")));
}

/* Where the classes begin in a Python scope: at its first capitalised part, or its end. */
static size_t module_length(const char *scope)
{
	size_t length = 0;

	while (scope[length] &&
	       !(scope[length] == '.' && isupper((unsigned char)scope[length + 1])))
		length++;
	return length;
}

char *fg_reproduce_guess_file(const cJSON *record)
{
	if (*fg_json_text(record, "file"))
		return fg_strdup(fg_json_text(record, "file"));
	struct id id = split_id(record);
	bool python = is_pytest(&id, ""), dotted = is_dotted(id.scope);
	char *path = fg_format("%.*s%s", (int)(python ? module_length(id.scope) : strlen(id.scope)),
			       id.scope, python ? ".py" : "");

	for (char *at = path; dotted && *at; at++)
		if (*at == '.' && !(python && fg_equal(at, ".py")))
			*at = '/';
	free(id.scope);
	return path;
}

/* Takes `word`. */
static void add_argument(struct fg_buf *out, const char *lead, char *word)
{
	fg_buf_adds(out, lead);
	fg_buf_add_shell_word(out, word);
	free(word);
}

static char *pytest_node(const struct id *id, const char *file)
{
	struct fg_buf node = { 0 };

	fg_buf_adds(&node, file);
	for (const char *at = id->scope + module_length(id->scope); *at; at++)
		fg_buf_add(&node, *at == '.' ? "::" : at, *at == '.' ? 2 : 1);
	/* pytest does not know a case without its secret, so all of the function's cases are run.
	 */
	fg_buf_addf(&node, "::%.*s",
		    (int)strcspn(id->name, fg_id_hides_secret(id->name) ? "[" : ""), id->name);
	return fg_buf_take(&node);
}

static bool is_script(const char *file)
{
	static const char *const endings[] = { ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx" };

	for (size_t i = 0; i < FG_LENGTH(endings); i++)
		if (fg_ends_with(file, endings[i]))
			return true;
	return false;
}

const char *fg_reproduce_guess_runner(const cJSON *record)
{
	struct id id = split_id(record);
	const char *file = fg_json_text(record, "file"), *dot = strrchr(id.scope, '.'),
		   *runner = NULL;

	if (is_pytest(&id, file))
		runner = "pytest";
	else if (is_script(*file ? file : id.scope))
		runner = NULL; /* the ids of four runners look alike */
	else if (fg_starts_with(id.name, "Test") && strchr(id.scope, '/'))
		runner = "go";
	else if (is_dotted(id.scope) && islower((unsigned char)*id.scope) && dot &&
		 isupper((unsigned char)dot[1]))
		runner = "maven";
	free(id.scope);
	return runner;
}

static void guess(struct fg_buf *out, const cJSON *record)
{
	struct id id = split_id(record);
	char *file = fg_reproduce_guess_file(record);
	const char *likely = fg_reproduce_guess_runner(record), *runner = likely ? likely : "";
	int word = (int)strspn(id.name, WORD);

	if (fg_equal(runner, "pytest")) {
		add_argument(out, "python -m pytest ", pytest_node(&id, file));
	} else if (is_script(file)) {
		add_argument(out, "npm test -- ", fg_strdup(file));
	} else if (fg_equal(runner, "go")) {
		add_argument(out, "go test -count=1 -run ", fg_format("^%.*s$", word, id.name));
		add_argument(out, " ", fg_strdup(id.scope));
	} else if (fg_equal(runner, "maven")) {
		add_argument(out, "mvn test ",
			     fg_format("-Dtest=%s#%.*s", id.scope, word, id.name));
	}
	free(id.scope);
	free(file);
}

bool fg_reproduce_command(struct fg_buf *out, const char *pattern, const cJSON *record)
{
	size_t start = out->length;

	if (!*pattern)
		guess(out, record);
	for (const char *at = pattern; *at;) {
		/* Quotes of the user's own around {} would undo ours. */
		size_t hole = fg_starts_with(at, "{}")					   ? 2
			      : fg_starts_with(at, "'{}'") || fg_starts_with(at, "\"{}\"") ? 4
											   : 0;

		if (hole)
			fg_buf_add_shell_word(out, fg_json_text(record, "test"));
		else
			fg_buf_addc(out, *at);
		at += hole ? hole : 1;
	}
	return out->length > start;
}
