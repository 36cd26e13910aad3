/* A model's notes, as tickets and reports tell them: always under its name. See fg-ask(1). */
#ifndef FG_RENDER_TEXT_LLM_NOTES_H
#define FG_RENDER_TEXT_LLM_NOTES_H

#include "io/json.h"

/* Whether the gate turned the record's action into a review because the model objected. */
bool fg_llm_notes_is_held(const cJSON *record);

/* These add raw text, which each format must escape, or nothing if there is nothing to say. */
void fg_say_hold(struct fg_buf *out, const cJSON *record);  /* what is held, until when, and why */
void fg_say_notes(struct fg_buf *out, const cJSON *record); /* all the notes, as one paragraph */
void fg_say_model_use(struct fg_buf *out, const cJSON *summary);  /* calls and tokens */
void fg_say_model_gaps(struct fg_buf *out, const cJSON *summary); /* answers that were not used */

/* fg_say_hold() in inert Markdown. */
void fg_ticket_hold(struct fg_buf *out, const cJSON *record);

/* A section of a ticket in inert Markdown, or nothing; at most 4,000 bytes. */
void fg_ticket_notes(struct fg_buf *out, const cJSON *record);

#endif
