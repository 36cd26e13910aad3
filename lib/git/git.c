#include "git/git.h"

#include "base/text.h"
#include "process/process.h"

#include <stdlib.h>
#include <string.h>

enum { TIMEOUT = 120, OUTPUT_LIMIT = 256 << 20 };

/*
 * Inside a hook, GIT_DIR would override the folder. With no protocol allowed, a partial clone
 * cannot fetch the objects that it lacks.
 */
static const char *const environment[] = {
	"GIT_DIR",
	"GIT_WORK_TREE",
	"GIT_INDEX_FILE",
	"GIT_DIFF_OPTS", /* it would override --unified */
	"GIT_ALLOW_PROTOCOL=none",
	"GIT_TERMINAL_PROMPT=0",
	"LC_ALL=C",
	NULL,
};
enum { HOOK_VARIABLES = 3 }; /* how many of the first entries `as_in_hook` skips */

static void describe_failure(struct fg_buf *problem, const struct fg_process *process)
{
	const char *message = fg_buf_text(&process->err.text);

	if (process->out.dropped) {
		fg_buf_addf(problem, "git printed more than %d MB", OUTPUT_LIMIT >> 20);
	} else if (*message) {
		fg_buf_addf(problem, "git: %.*s", (int)strcspn(message, "\n"), message);
	} else {
		fg_buf_adds(problem, "git ");
		fg_process_describe(problem, process);
	}
}

bool fg_git(struct fg_git *git, ...)
{
	FG_ARRAY(const char *) words = { 0 };
	va_list args;

	FG_PUSH(words, "git");
	FG_PUSH(words, "-C");
	FG_PUSH(words, git->folder);
	va_start(args, git);
	while (words.items[words.count - 1])
		FG_PUSH(words, va_arg(args, const char *));
	va_end(args);
	struct fg_process process = { .argv = words.items,
				      .environment =
					      environment + (git->as_in_hook ? HOOK_VARIABLES : 0),
				      .timeout = TIMEOUT,
				      .limit = OUTPUT_LIMIT };
	bool worked = fg_process_run(&process) && !process.out.dropped;

	fg_process_exit_if_interrupted();
	fg_git_release(git);
	if (!worked)
		describe_failure(&git->problem, &process);
	git->out = process.out.text;
	fg_buf_release(&process.err.text);
	free(words.items);
	return worked;
}

void fg_git_release(struct fg_git *git)
{
	fg_buf_release(&git->out);
	fg_buf_release(&git->problem);
}

char *fg_git_line(struct fg_git *git)
{
	if (fg_ends_with(fg_buf_text(&git->out), "\n"))
		fg_buf_cut(&git->out, git->out.length - 1);
	return fg_strdup(fg_buf_text(&git->out));
}

const char *fg_git_field(const struct fg_buf *out, const char *previous)
{
	size_t at = previous ? (size_t)(previous - out->data) + strlen(previous) + 1 : 0;

	return at < out->length ? out->data + at : NULL;
}

char *fg_git_rev_parse(const char *option)
{
	struct fg_git git = { .folder = "." };

	if (!fg_git(&git, "rev-parse", option, NULL))
		fg_die("a worktree needs a git checkout: %s", fg_buf_text(&git.problem));
	char *answer = fg_git_line(&git);

	fg_git_release(&git);
	return answer;
}

char *fg_git_resolve_commit(const char *revision)
{
	struct fg_git git = { .folder = "." };
	char *commit = NULL, *object = NULL, *peeled = NULL;

	/* In two steps, since a suffix would become part of a search such as ":/fix". */
	if (*revision != '-' && fg_git(&git, "rev-parse", "--quiet", "--verify", revision, NULL)) {
		object = fg_git_line(&git);
		peeled = fg_format("%s^{commit}", object);
		if (fg_git(&git, "rev-parse", "--quiet", "--verify", peeled, NULL))
			commit = fg_git_line(&git);
	}
	free(peeled);
	free(object);
	fg_git_release(&git);
	return commit;
}

bool fg_git_is_hash(const char *text)
{
	size_t length = strspn(text, "0123456789abcdefABCDEF");

	return !text[length] && length >= 7 && length <= 64;
}

void fg_git_unquote(char *path)
{
	static const char letters[] = "abfnrtv", bytes[] = "\a\b\f\n\r\t\v";
	const char *from = path + 1;

	for (; *from && *from != '"'; from++) {
		if (*from != '\\' || !from[1]) {
			*path++ = *from;
		} else if (strspn(++from, "01234567") >= 3) {
			*path++ = (char)((from[0] - '0') << 6 | (from[1] - '0') << 3 |
					 (from[2] - '0'));
			from += 2;
		} else {
			const char *letter = strchr(letters, *from);

			*path++ = (char)(letter ? bytes[letter - letters] : *from);
		}
	}
	*path = '\0';
}
