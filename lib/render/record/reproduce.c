#include "render/record/reproduce.h"

#include "base/text.h"
#include "secrets/redact.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* "test_io.TestRead::test_big[1]" has the scope "test_io.TestRead" and the name "test_big[1]". */
struct id {
	char *scope;
	const char *name;
};

static struct id split_id(const struct fg_test_record *test)
{
	const char *id = test->test, *file = test->file;
	const char *gap = strstr(id, "::");

	if (gap && (size_t)(gap - id) == strlen(file) && fg_starts_with(id, file) &&
	    strstr(gap + 2, "::")) {
		id = gap + 2;
		gap = strstr(id, "::");
	}
	return (struct id){ fg_strndup(id, gap ? (size_t)(gap - id) : 0), gap ? gap + 2 : id };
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

char *fg_reproduce_guess_file(const struct fg_test_record *test)
{
	if (*test->file)
		return fg_strdup(test->file);
	struct id id = split_id(test);
	bool python = is_pytest(&id, ""), dotted = is_dotted(id.scope);
	char *path = fg_format("%.*s%s", (int)(python ? module_length(id.scope) : strlen(id.scope)),
			       id.scope, python ? ".py" : "");

	for (char *at = path; dotted && *at; at++)
		if (*at == '.' && !(python && fg_equal(at, ".py")))
			*at = '/';
	free(id.scope);
	return path;
}

/* Frees `word`. */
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
	/*
	 * If a secret was redacted from the parameters, pytest would not find the case, so all are
	 * run.
	 */
	fg_buf_addf(&node, "::%.*s",
		    (int)strcspn(id->name, fg_id_hides_secret(id->name) ? "[" : ""), id->name);
	return fg_buf_take(&node);
}

static bool is_script(const char *file)
{
	return FG_ENDS_WITH_ANY(file, ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx");
}

const char *fg_reproduce_guess_runner(const struct fg_test_record *test)
{
	struct id id = split_id(test);
	const char *file = test->file, *dot = strrchr(id.scope, '.'), *runner = NULL;

	if (is_pytest(&id, file))
		runner = "pytest";
	else if (is_script(*file ? file : id.scope))
		runner = NULL; /* the ids of the JavaScript runners look alike */
	else if (fg_starts_with(id.name, "Test") && strchr(id.scope, '/'))
		runner = "go";
	else if (is_dotted(id.scope) && islower((unsigned char)*id.scope) && dot &&
		 isupper((unsigned char)dot[1]))
		runner = "maven";
	free(id.scope);
	return runner;
}

static void guess(struct fg_buf *out, const struct fg_test_record *test)
{
	struct id id = split_id(test);
	char *file = fg_reproduce_guess_file(test);
	const char *likely = fg_reproduce_guess_runner(test), *runner = likely ? likely : "";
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

bool fg_reproduce_command(struct fg_buf *out, const char *pattern,
			  const struct fg_test_record *test)
{
	size_t start = out->length;

	if (!*pattern)
		guess(out, test);
	for (const char *at = pattern; *at;) {
		/* The user's own quotes around {} are dropped, since they would undo ours. */
		size_t placeholder = fg_starts_with(at, "{}") ? 2
				     : fg_starts_with(at, "'{}'") || fg_starts_with(at, "\"{}\"")
					     ? 4
					     : 0;

		if (placeholder)
			fg_buf_add_shell_word(out, test->test);
		else
			fg_buf_addc(out, *at);
		at += placeholder ? placeholder : 1;
	}
	return out->length > start;
}
