#include "verify/verification.h"

#include "worktree/needs.h"

static void search_check(struct fg_needs *needs, const struct fg_verification *v,
			 const char *command, const char *output)
{
	const struct fg_verify_checks *checks = &v->settings->checks;

	fg_needs_search_output(needs, output);
	fg_needs_search_code(needs, v->after.tree.commit);
	fg_needs_search_command(needs, checks->worktree.setup);
	fg_needs_search_command(needs, command ? command : checks->target);
	if (command)
		return;
	fg_needs_search_command(needs, checks->launcher.runner);
	fg_needs_search_words(needs, checks->launcher.command);
}

static void end_stage(struct fg_verification *v, enum fg_verify_stage stage,
		      enum fg_stage_result end, const char *command, bool has_passed,
		      const struct fg_buf *output, struct fg_buf *why)
{
	struct fg_needs needs = { .withheld = &v->after.tree.withheld };

	fg_needs_search_text(&needs, fg_buf_text(&v->patch.text));
	fg_needs_search_text(&needs, fg_buf_text(output));
	if (!has_passed)
		search_check(&needs, v, command, fg_buf_text(output));
	if (needs.found.count) {
		fg_buf_addc(why, ' ');
		fg_needs_explain(why, &needs);
	}
	fg_needs_describe(v->record, &needs);
	fg_stage_end(v->record, stage, needs.found.count ? FG_STAGE_INCONCLUSIVE : end, "%s",
		     why->data);
	fg_needs_release(&needs);
	fg_buf_release(why);
}

bool fg_verification_refute(struct fg_verification *v, enum fg_verify_stage stage,
			    const char *command, bool has_passed, const struct fg_buf *output,
			    const char *format, ...)
{
	struct fg_buf why = { 0 };

	FG_BUF_ADD_VARARGS(&why, format);
	end_stage(v, stage, FG_STAGE_REFUTES, command, has_passed, output, &why);
	return false;
}

void fg_verification_doubt(struct fg_verification *v, enum fg_verify_stage stage,
			   const char *command, const struct fg_buf *output, const char *why)
{
	struct fg_buf text = { 0 };

	fg_buf_adds(&text, why);
	end_stage(v, stage, FG_STAGE_INCONCLUSIVE, command, false, output, &text);
}
