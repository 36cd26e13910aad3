#include "explain/brief.h"
#include "explain/print.h"
#include "explain/question.h"
#include "store/store.h"

#include <strings.h>

static struct fg_llm_settings model_settings = FG_LLM_DEFAULTS;
static const char *store = FG_STORE_DEFAULT, *format = "text", *runner;
static long steps = 4;
static bool all, as_json, brief;

static const struct fg_option options[] = {
	FG_SETTING(TEXT, "store", &store, "DIR", "where the history is kept"),
	FG_OPTION(FLAG, "brief", &brief, "", "all that is needed to fix it, as Markdown"),
	FG_SETTING(TEXT, "runner", &runner, "NAME", "for the commands in the brief"),
	FG_OPTION(FLAG, "all", &all, "", "longer lists, and tracebacks"),
	FG_OPTION(TEXT, "format", &format, "NAME", "text or json"),
	FG_OPTION(FLAG, "json", &as_json, "", "the same as --format json"),
	FG_SETTING(COUNT, "explain-steps", &steps, "N",
		   "parts of the evidence a model may ask for"),
	FG_LLM_OPTIONS(&model_settings),
	{ 0 }
};

static const struct fg_command command = {
	.name = "fg-explain",
	.operands = "TEST [QUESTION]",
	.summary = "Explain one test from the store; a model, if set, answers the question.",
	.example = "fg-explain test_upload 'why only on Windows?'",
	.options = options,
	.usual_config = FG_CONFIG_PATH,
};

/* A question need not be quoted. */
static cJSON *ask_model(struct fg_llm *model, const struct fg_explain_context *context,
			const char *const *words)
{
	struct fg_buf question = { 0 };
	long calls = model_settings.max_calls;

	for (; *words; words++)
		fg_buf_addf(&question, "%s%s", question.length ? " " : "", *words);
	if (!question.length)
		fg_buf_adds(&question, "Why does it fail, and what should be done?");

	/* One call is kept for the answer. With none allowed, the cache may hold every step. */
	cJSON *reply = fg_explain_ask(model, context, question.data,
				      calls ? FG_MIN(steps, calls - 1) : steps);

	fg_buf_release(&question);
	return reply;
}

static void explain(const struct fg_explain_context *context, struct fg_llm *model,
		    const char *const *question, bool json)
{
	if (!json)
		fg_explain_print(context, all);

	cJSON *reply = model ? ask_model(model, context, question) : NULL;

	if (json) {
		fg_explain_print_record(context, all, reply);
	} else if (reply) {
		fg_explain_print_answer(reply);
		cJSON_Delete(reply);
	}
	if (model)
		fg_llm_print_usage(model);
	else if (*question)
		fg_warn("no model is set to answer the question; see flakeguard-models(7)");
}

int main(int argc, char **argv)
{
	struct fg_args args = fg_parse_command(&command, argc, argv);
	bool json = as_json || strcasecmp(format, "json") == 0;
	struct fg_explain_context context;

	if (!args.count || !*args.operands[0])
		fg_usage_error("name a test, by its id or a part of it");
	if (!json && strcasecmp(format, "text") != 0)
		fg_usage_error("bad value '%s' for --format: expected text or json", format);
	if (brief && (json || all || args.count > 1))
		fg_usage_error("--brief takes one test, and no question, --json or --all");
	if (!fg_store_exists(store))
		fg_die("there is no store at %s yet; run fg-scan, fg-audit or fg-sweep, or give --store",
		       store);

	struct fg_llm *model = brief ? NULL : fg_llm_open(&model_settings);
	bool found = fg_explain_load(&context, store, args.operands[0]);

	if (found && brief)
		fg_explain_print_brief(&context, runner);
	else if (found)
		explain(&context, model, args.operands + 1, json);
	else
		fg_warn("no test in the latest sweep or the findings has '%s' in its id; fg-audit "
			"--test examines one, and fg-sweep --all includes those that have not failed",
			args.operands[0]);
	fg_explain_release(&context);
	fg_llm_close(model);
	return fg_finish(found ? FG_EXIT_OK : FG_EXIT_NO);
}
