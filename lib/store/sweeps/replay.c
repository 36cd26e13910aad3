#include "store/sweeps/replay.h"

#include "io/files.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

#include "store/sweeps/replay.sh.inc"

#define STORE_FROM_SWEEP "../.."

/* What becomes of a stage's flag in the script: it takes the new value, or is left out for NULL. */
static const struct {
	const char *flag, *value;
} flag_rules[] = {
	{ "--apply=", NULL },
	{ "--local=", NULL },
	{ "--baseline=", NULL },
	{ "--cache=", NULL },
	{ "--log=", NULL },
	{ "--problems=", NULL },
	{ "--config=", FG_SWEEP_CONFIG },
	{ "--ledger=", FG_SWEEP_LEDGER },
	{ "--quarantine=", FG_SWEEP_QUARANTINE },
	{ "--tickets=", FG_SWEEP_TICKETS },
	{ "--findings=", FG_SWEEP_FINDINGS },
	{ "--store=", STORE_FROM_SWEEP },
};

/* The word as the script needs it, in the saved sweep's folder, or NULL. The caller frees it. */
static char *rewrite(const char *word, const char *store)
{
	for (size_t i = 0; i < FG_LENGTH(flag_rules); i++) {
		const char *flag = flag_rules[i].flag, *value = flag_rules[i].value;

		if (fg_starts_with(word, flag))
			return value ? fg_format("%s%s", flag, value) : NULL;
	}
	const char *flag = fg_starts_with(word, "--manifest=") ? "--manifest=" : "";
	const char *path = word + strlen(flag);

	if (!fg_path_is_below(path, store))
		return fg_strdup(word);
	const char *in_store = fg_path_inside(path, store);
	const char *in_sweep = fg_path_inside(in_store, FG_STORE_UNFINISHED_SWEEP);

	return in_sweep ? fg_strdup(in_sweep)
			: fg_format("%s" STORE_FROM_SWEEP "/%s", flag, in_store);
}

static void add_word(struct fg_buf *out, const char *word)
{
	fg_buf_adds(out, " \\\n\t");
	fg_buf_add_shell_word(out, word);
}

static const char *next_word(const char **at, const char *end)
{
	const char *word = *at;

	if (word >= end)
		fg_die("the log of this sweep's stages is cut short");
	*at += strlen(word) + 1;
	return word;
}

static void add_stage(struct fg_buf *out, const char *store, const char **at, const char *end)
{
	const char *name = next_word(at, end), *program = next_word(at, end);
	bool may_call_model = fg_equal(program, "fg-ask");

	fg_buf_addf(out, "%s) find_segments", name);
	for (const char *word; *(word = next_word(at, end));) {
		char *rewritten = rewrite(word, store);

		if (rewritten)
			add_word(out, rewritten);
		may_call_model &= !fg_equal(word, "--mock");
		free(rewritten);
	}
	/* A replay costs nothing and sends nothing: it has only the model's cached answers. */
	if (may_call_model)
		add_word(out, "--max-calls=0");
	fg_buf_addf(out, "\n\texec %s \"${read[@]}\" \"$@\" ;;\n", program);
}

void fg_replay_script(struct fg_buf *out, const char *store, const struct fg_buf *commands,
		      const char *const *variables)
{
	const char *at = fg_buf_text(commands), *end = at + commands->length;

	fg_buf_adds(out, replay_sh);
	for (; *variables; variables++) {
		const char *value = getenv(*variables);

		if (!value)
			fg_die("there is no environment variable %s", *variables);
		fg_buf_addf(out, "export %s=", *variables);
		fg_buf_add_shell_word(out, value);
		fg_buf_addc(out, '\n');
	}
	fg_buf_adds(out, "case $stage in\n");
	while (at < end)
		add_stage(out, store, &at, end);
	fg_buf_adds(out, "esac\n"
			 "echo 'replay: name a stage of this sweep, such as stats or gate' >&2\n"
			 "exit 2\n");
}
