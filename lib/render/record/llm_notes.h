/*
 * The wording of a language model's notes on a record, and of a hold: an action that the gate has
 * put off for review because the model objected. A model may be wrong, so its words are always
 * shown under its name. See fg-ask(1).
 */
#ifndef FG_RENDER_RECORD_LLM_NOTES_H
#define FG_RENDER_RECORD_LLM_NOTES_H

#include "records/annotated.h"

/* These three add raw text, which the caller escapes. The first is "MODEL via PROVIDER". */
void fg_llm_notes_add_name(struct fg_buf *out, const char *provider, const char *model);

/* What is held, until when, and why; nothing if the record is not held. */
void fg_llm_notes_add_hold(struct fg_buf *out, const struct fg_annotated_record *record);

/* All the notes as one paragraph; nothing if there are none. */
void fg_llm_notes_add_text(struct fg_buf *out, const struct fg_annotated_model *model);

/* The same as a section of a ticket, in escaped Markdown of at most 4,000 bytes. */
void fg_llm_notes_add_markdown(struct fg_buf *out, const struct fg_annotated_model *model);

#endif
