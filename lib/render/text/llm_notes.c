#include "render/text/llm_notes.h"

#include "base/text.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"

enum { NOTES_ROOM = 4000 };

/* A note is a label, the model's choice if the task is one, and its words. */
static const struct part {
	const char *label, *choice, *words;
} parts[] = {
	{ "Summary", NULL, "model.prose.summary" },
	{ "Second opinion", "model.opinion.verdict", "model.opinion.explanation" },
	{ "Cause", "model.cause.name", "model.cause.explanation" },
	{ "Suspect file", "model.suspect.file", "model.suspect.explanation" },
	{ "To try first", NULL, "model.prose.next_step" },
};

static bool has_part(const cJSON *record, const struct part *part)
{
	if (part->choice &&
	    (!*fg_json_text(record, part->choice) || fg_json_is(record, part->choice, "unknown")))
		return false;
	return *fg_json_text(record, part->words);
}

static bool has_notes(const cJSON *record)
{
	for (size_t i = 0; i < FG_LENGTH(parts); i++)
		if (has_part(record, &parts[i]))
			return true;
	return false;
}

static void say_model(struct fg_buf *out, const cJSON *record)
{
	if (fg_json_is(record, "model.provider", "mock"))
		fg_buf_adds(out, "mock");
	else
		fg_buf_addf(out, "%s via %s", fg_json_text(record, "model.model"),
			    fg_json_text(record, "model.provider"));
}

bool fg_llm_notes_is_held(const cJSON *record)
{
	return fg_json_is(record, "reason", "model-hold");
}

void fg_say_hold(struct fg_buf *out, const cJSON *record)
{
	fg_time until = fg_json_time(record, "model.held_until");
	bool log = fg_json_is(record, "kind", "log");
	const char *choice =
		fg_json_text(record, log ? "model.cause.name" : "model.opinion.verdict");

	if (!fg_llm_notes_is_held(record))
		return;
	fg_buf_addf(out, "The model holds its %s", fg_json_text(record, "wanted"));
	if (until != FG_NO_TIME)
		fg_buf_addf(out, " until %s", fg_date_text(until).text);
	if (*choice)
		fg_buf_addf(out, ", and says %s: \"%s\"", choice,
			    fg_json_text(record, log ? "model.cause.explanation"
						     : "model.opinion.explanation"));
}

void fg_say_notes(struct fg_buf *out, const cJSON *record)
{
	if (!has_notes(record))
		return;
	fg_buf_addc(out, '(');
	say_model(out, record);
	fg_buf_addc(out, ')');
	for (const struct part *part = parts; part < parts + FG_LENGTH(parts); part++) {
		if (!has_part(record, part))
			continue;
		fg_buf_addf(out, " %s: ", part->label);
		if (part->choice)
			fg_buf_addf(out, "%s. ", fg_json_text(record, part->choice));
		fg_buf_adds(out, fg_json_text(record, part->words));
	}
}

void fg_say_model_use(struct fg_buf *out, const cJSON *summary)
{
	long calls = fg_json_count(summary, "model.calls");

	if (!fg_json_get(summary, "model.calls"))
		return;
	fg_buf_addf(out, "Model: %ld call%s, %ld cached, %ld tokens in and %ld out (", calls,
		    fg_plural(calls), fg_json_count(summary, "model.cache_hits"),
		    fg_json_count(summary, "model.input_tokens"),
		    fg_json_count(summary, "model.output_tokens"));
	say_model(out, summary);
	fg_buf_adds(out, ").");
}

void fg_say_model_gaps(struct fg_buf *out, const cJSON *summary)
{
	const cJSON *dropped = fg_json_get(summary, "model.dropped"), *reason;

	if (!cJSON_IsObject(dropped))
		return;
	cJSON_ArrayForEach (reason, dropped)
		fg_buf_addf(out, "%s%ld %s%s",
			    reason == dropped->child ? "Went on without the model's answers: "
						     : ", ",
			    fg_json_count(dropped, reason->string),
			    fg_equal(reason->string, "number") ? "with a made-up number"
							       : reason->string,
			    reason->next ? "" : ".");
}

void fg_ticket_hold(struct fg_buf *out, const cJSON *record)
{
	struct fg_buf words = { 0 };

	fg_say_hold(&words, record);
	fg_sanitize_add(out, "", fg_md_text, fg_buf_text(&words));
	fg_buf_release(&words);
}

void fg_ticket_notes(struct fg_buf *out, const cJSON *record)
{
	struct fg_buf name = { 0 };
	size_t room = out->length + NOTES_ROOM;

	if (!has_notes(record))
		return;
	while (!fg_ends_with(fg_buf_text(out), "\n\n"))
		fg_buf_addc(out, '\n');
	say_model(&name, record);
	fg_sanitize_add(out, "### A model's notes\n\nWritten by a language model, ", fg_md_code,
			name.data);
	fg_buf_adds(out, ", which may be wrong. They played no part in opening this.\n\n");
	for (const struct part *part = parts; part < parts + FG_LENGTH(parts); part++) {
		size_t start = out->length;

		if (!has_part(record, part))
			continue;
		fg_buf_addf(out, "> - **%s:**", part->label);
		if (part->choice)
			fg_sanitize_add(out, " ", fg_md_code, fg_json_text(record, part->choice));
		fg_sanitize_add(out, part->choice ? ". " : " ", fg_md_text,
				fg_json_text(record, part->words));
		fg_buf_addc(out, '\n');
		fg_md_keep_if_fits(out, start, room - 1);
	}
	fg_buf_addc(out, '\n');
	fg_buf_release(&name);
}
