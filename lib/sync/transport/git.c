/*
 * The transport for a git repository. Each file is a ref of its own, refs/flakeguard/PATH, whose
 * commit has no parent and holds that file alone. So no two writers update one ref, there is no
 * history to fetch, and git's garbage collection frees a file that is removed. CI systems start
 * pipelines only for branches and tags.
 *
 * All work is done in a temporary repository. The checkout's is only asked for its configuration.
 */
#include "io/files.h"
#include "sync/transport/kind.h"

#include <stdlib.h>
#include <string.h>

#define REFS "refs/flakeguard/"
#define REMOTE "flakeguard-store" /* the name under which the temporary repository knows it */
#define MEMBER "data"		  /* the file in each commit */

enum { REFS_AT_ONCE = 500 }; /* keeps a command line within the system's limit */

/* A hook or a CI system may set those that name a repository. */
static const char *const environment[] = {
	"GIT_WORK_TREE",
	"GIT_INDEX_FILE",
	"GIT_COMMON_DIR",
	"GIT_OBJECT_DIRECTORY",
	"GIT_NAMESPACE",
	"GIT_SHALLOW_FILE",
	"GIT_QUARANTINE_PATH",
	"GIT_TERMINAL_PROMPT=0",
	"SSH_ASKPASS_REQUIRE=never",
	"GCM_INTERACTIVE=never",
	"LC_ALL=C",
};

/* Settings go through the environment, so that no credential is ever in a file. */
static void configure(struct fg_transport *remote, long *count, const char *key, const char *value)
{
	FG_PUSH(remote->environment, fg_format("GIT_CONFIG_KEY_%ld=%s", *count, key));
	FG_PUSH(remote->environment, fg_format("GIT_CONFIG_VALUE_%ld=%s", *count, value));
	++*count;
}

/*
 * Passes on how the checkout reaches its remotes, which is where CI systems put their credentials.
 * Each entry is a scope, a NUL, a key, a newline, a value and a NUL. Returns whether the target is
 * the name of one of those remotes.
 */
static bool copy_configuration(struct fg_transport *remote, struct fg_buf *entries, long *count)
{
	char *named = fg_format("remote.%s.", remote->target);
	bool is_name = false;

	for (size_t at = 0; at < entries->length;) {
		const char *scope = entries->data + at;

		if ((at += strlen(scope) + 1) >= entries->length)
			break;
		char *value = entries->data + at;

		at += strlen(value) + 1;
		const char *key = strsep(&value, "\n");
		const char *part = fg_starts_with(key, named) ? key + strlen(named) : "";

		if (value && FG_EQUALS_ANY(part, "url", "pushurl", "proxy")) {
			char *ours = fg_format("remote." REMOTE ".%s", part);

			configure(remote, count, ours, value);
			is_name |= fg_equal(part, "url");
			free(ours);
		} else if (FG_EQUALS_ANY(scope, "local", "worktree") &&
			   FG_STARTS_WITH_ANY(key, "http.", "credential.", "url.", "ssh.",
					      "core.sshcommand", "core.askpass")) {
			configure(remote, count, key, value ? value : "true");
		}
	}
	free(named);
	return is_name;
}

/* Runs git with the words that the command has, and frees its output unless `out` takes it. */
static bool run(struct fg_transport *remote, struct fg_transport_command *command,
		struct fg_buf *out)
{
	bool worked = fg_transport_run(remote, command);

	if (out)
		*out = command->out;
	else
		fg_buf_release(&command->out);
	command->out = (struct fg_buf){ 0 };
	return worked;
}

static bool git(struct fg_transport *remote, const char *const *words, struct fg_buf *out)
{
	struct fg_transport_command command = { 0 };

	fg_transport_command_add(&command, words);
	return run(remote, &command, out);
}

static bool prepare(struct fg_transport *remote)
{
	const char *inherited = getenv("GIT_CONFIG_COUNT");
	long count = inherited ? strtol(inherited, NULL, 10) : 0;
	struct fg_buf entries = { 0 };

	if (remote->ready)
		return true;
	fg_strings_release(&remote->environment);
	bool worked =
		git(remote, FG_WORDS("git", "config", "--list", "--show-scope", "-z"), &entries);

	if (!copy_configuration(remote, &entries, &count))
		configure(remote, &count, "remote." REMOTE ".url", remote->target);
	configure(remote, &count, "core.hooksPath", "/dev/null");
	configure(remote, &count, "gc.auto", "0");
	configure(remote, &count, "maintenance.auto", "false");
	FG_PUSH(remote->environment, fg_format("GIT_CONFIG_COUNT=%ld", count));
	FG_PUSH(remote->environment, fg_format("GIT_DIR=%s/git", remote->scratch));
	for (size_t i = 0; i < FG_LENGTH(environment); i++)
		fg_strings_add(&remote->environment, environment[i]);
	fg_buf_release(&entries);
	remote->ready =
		worked && git(remote, FG_WORDS("git", "init", "-q", "--bare", "--template="), NULL);
	return remote->ready;
}

/* Adds the path of each of our refs in git's output, where it ends its line. */
static void add_paths(fg_strings *paths, struct fg_buf *out)
{
	struct fg_file_id id;

	for (char *rest = out->data, *line; (line = strsep(&rest, "\n"));) {
		const char *tab = strchr(line, '\t'), *ref = tab ? tab + 1 : line;

		if (fg_starts_with(ref, REFS) && fg_file_id_parse(ref + strlen(REFS), &id))
			fg_strings_add(paths, ref + strlen(REFS));
	}
	fg_buf_release(out);
}

static bool list(struct fg_transport *remote, const char *area, fg_strings *paths)
{
	struct fg_buf out = { 0 };
	bool worked = prepare(remote) &&
		      git(remote, FG_WORDS("git", "ls-remote", "--refs", REMOTE, (REFS "*")), &out);

	(void)area;
	add_paths(paths, &out);
	return worked;
}

/* Runs a command with a refspec for each path. `format` may take the path twice. */
static bool run_with_refspecs(struct fg_transport *remote, const char *const *words,
			      const char *format, const fg_strings *paths)
{
	for (size_t next = 0; next < paths->count;) {
		struct fg_transport_command command = { 0 };

		fg_transport_command_add(&command, words);
		for (size_t end = FG_MIN(next + REFS_AT_ONCE, paths->count); next < end; next++)
			FG_PUSH(command.words,
				fg_format(format, paths->items[next], paths->items[next]));
		if (!run(remote, &command, NULL))
			return false;
	}
	return true;
}

/* Runs git with `text` as its input, and its output in the scratch file "output". */
static bool run_with_input(struct fg_transport *remote, const char *const *words,
			   const struct fg_buf *text, struct fg_buf *out)
{
	char *input = fg_format("%s/input", remote->scratch);
	char *output = fg_format("%s/output", remote->scratch);
	struct fg_transport_command command = { .input = input, .output = output };

	fg_transport_write(remote->scratch, "input", fg_buf_text(text), text->length);
	fg_transport_command_add(&command, words);
	bool worked = run(remote, &command, NULL);

	if (worked && out)
		fg_read_file(output, out);
	free(output);
	free(input);
	return worked;
}

/*
 * Each answer of cat-file is a line with a size and then that many bytes and a newline, or else a
 * line that ends in "missing". Such a file is written empty, and so fails its check.
 */
static void write_files(struct fg_transport *remote, const fg_strings *paths,
			const struct fg_buf *answers)
{
	const char *at = fg_buf_text(answers), *end = at + answers->length;

	for (size_t i = 0; i < paths->count && at < end; i++) {
		bool found = *at >= '0' && *at <= '9';
		size_t size = found ? strtoul(at, NULL, 10) : 0;

		at += strcspn(at, "\n") + 1;
		if (at > end || size > (size_t)(end - at))
			return;
		fg_transport_write(remote->in, paths->items[i], at, size);
		at += size + found;
	}
}

/* Writes out the files that have been fetched into the repository, and are not in `in` yet. */
static bool extract(struct fg_transport *remote)
{
	struct fg_buf out = { 0 }, questions = { 0 };
	fg_strings all = { 0 }, paths = { 0 };
	bool worked = git(remote, FG_WORDS("git", "for-each-ref", "--format=%(refname)"), &out);

	add_paths(&all, &out);
	for (size_t i = 0; i < all.count; i++) {
		char *local = fg_transport_local_path(remote, all.items[i]);

		if (!fg_exists(local)) {
			fg_strings_add(&paths, all.items[i]);
			fg_buf_addf(&questions, REFS "%s:" MEMBER "\n", all.items[i]);
		}
		free(local);
	}
	worked = worked &&
		 run_with_input(remote, FG_WORDS("git", "cat-file", "--batch=%(objectsize)"),
				&questions, &out);
	write_files(remote, &paths, &out);
	fg_strings_release(&paths);
	fg_strings_release(&all);
	fg_buf_release(&questions);
	fg_buf_release(&out);
	return worked;
}

static bool get(struct fg_transport *remote, const char *area, const fg_strings *paths)
{
	fg_strings whole = { 0 };

	if (area)
		FG_PUSH(whole, fg_format("%s/", area));
	/* As a pattern, a ref that is gone is no error. */
	bool worked = prepare(remote) &&
		      run_with_refspecs(remote,
					FG_WORDS("git", "fetch", "-q", "--no-tags", "--no-prune",
						 "--no-recurse-submodules", "--no-write-fetch-head",
						 REMOTE),
					"+" REFS "%s*:" REFS "%s*", area ? &whole : paths) &&
		      extract(remote);

	fg_strings_release(&whole);
	return worked;
}

static bool push(struct fg_transport *remote, const char *format, const fg_strings *paths)
{
	return run_with_refspecs(remote,
				 FG_WORDS("git", "push", "-q", "--no-verify", "--no-signed",
					  "--no-follow-tags", "--no-recurse-submodules", REMOTE),
				 format, paths);
}

/* A commit depends only on its file, so a second try pushes the same one. */
static bool put(struct fg_transport *remote)
{
	static const char message[] = "Test history [skip ci]";
	struct fg_buf stream = { 0 };

	for (size_t i = 0; i < remote->staged.count; i++) {
		char *path = fg_format("%s/%s", remote->out, remote->staged.items[i]);

		fg_buf_addf(&stream,
			    "commit refs/outgoing/%s\n"
			    "committer FlakeGuard <flakeguard@localhost> 1700000000 +0000\n"
			    "data %zu\n%s\nM 644 inline " MEMBER "\ndata %ld\n",
			    remote->staged.items[i], strlen(message), message, fg_file_size(path));
		fg_read_file(path, &stream);
		fg_buf_addc(&stream, '\n');
		free(path);
	}
	bool worked = prepare(remote) &&
		      run_with_input(remote, FG_WORDS("git", "fast-import", "--quiet", "--depth=0"),
				     &stream, NULL) &&
		      push(remote, "refs/outgoing/%s:" REFS "%s", &remote->staged);

	fg_buf_release(&stream);
	return worked;
}

static bool remove_files(struct fg_transport *remote, const fg_strings *paths)
{
	return prepare(remote) && push(remote, ":" REFS "%s", paths);
}

const struct fg_transport_kind fg_git_transport = { "git:", list, get, put, remove_files };
