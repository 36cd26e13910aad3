#include "render/record/llm_notes.h"

#include "base/text.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"

enum { MAX_SECTION = 4000, MAX_NOTES = 5 };

struct note {
	const char *label;
	const char *choice; /* NULL if the task is not to choose something */
	const char *text;
};

/* Lists the notes that say something, and returns how many. */
static size_t list_notes(struct note notes[MAX_NOTES], const struct fg_annotated_model *model)
{
	const struct note all[MAX_NOTES] = {
		{ "Summary", NULL, model->prose.summary },
		{ "Second opinion", model->opinion.choice, model->opinion.explanation },
		{ "Cause", model->cause.choice, model->cause.explanation },
		{ "Suspect file", model->suspect.choice, model->suspect.explanation },
		{ "To try first", NULL, model->prose.next_step },
	};
	size_t count = 0;

	for (const struct note *note = all; note < all + MAX_NOTES; note++)
		if (*note->text &&
		    (!note->choice || (*note->choice && !fg_equal(note->choice, "unknown"))))
			notes[count++] = *note;
	return count;
}

void fg_llm_notes_add_name(struct fg_buf *out, const char *provider, const char *model)
{
	if (fg_equal(provider, "mock"))
		fg_buf_adds(out, "mock");
	else
		fg_buf_addf(out, "%s via %s", model, provider);
}

void fg_llm_notes_add_hold(struct fg_buf *out, const struct fg_annotated_record *record)
{
	const struct fg_annotated_model *model = &record->model;
	const struct fg_annotated_answer *answer =
		fg_equal(record->kind, "log") ? &model->cause : &model->opinion;

	if (record->test.decision.reason != FG_REASON_MODEL_HOLD)
		return;
	fg_buf_addf(out, "The model holds its %s", fg_action_names[record->test.decision.wanted]);
	if (model->held_until != FG_NO_TIME)
		fg_buf_addf(out, " until %s", fg_date_text(model->held_until).text);
	if (*answer->choice)
		fg_buf_addf(out, ", and says %s: \"%s\"", answer->choice, answer->explanation);
}

void fg_llm_notes_add_text(struct fg_buf *out, const struct fg_annotated_model *model)
{
	struct note notes[MAX_NOTES];
	size_t count = list_notes(notes, model);

	if (!count)
		return;
	fg_buf_addc(out, '(');
	fg_llm_notes_add_name(out, model->provider, model->model);
	fg_buf_addc(out, ')');
	for (const struct note *note = notes; note < notes + count; note++) {
		fg_buf_addf(out, " %s: ", note->label);
		if (note->choice)
			fg_buf_addf(out, "%s. ", note->choice);
		fg_buf_adds(out, note->text);
	}
}

void fg_llm_notes_add_markdown(struct fg_buf *out, const struct fg_annotated_model *model)
{
	struct note notes[MAX_NOTES];
	size_t count = list_notes(notes, model), limit = out->length + MAX_SECTION;
	struct fg_buf name = { 0 };

	if (!count)
		return;
	fg_md_end_paragraph(out);
	fg_llm_notes_add_name(&name, model->provider, model->model);
	fg_sanitize_add(out, "### A model's notes\n\nWritten by a language model, ", fg_md_code,
			name.data);
	fg_buf_adds(out, ", which may be wrong. They played no part in opening this.\n\n");
	for (const struct note *note = notes; note < notes + count; note++) {
		size_t start = out->length;

		fg_buf_addf(out, "> - **%s:**", note->label);
		if (note->choice)
			fg_sanitize_add(out, " ", fg_md_code, note->choice);
		fg_sanitize_add(out, note->choice ? ". " : " ", fg_md_text, note->text);
		fg_buf_addc(out, '\n');
		fg_md_keep_if_fits(out, start, limit - 1);
	}
	fg_buf_addc(out, '\n');
	fg_buf_release(&name);
}
