#include "render/ticket/parts.h"

#include "render/text/markdown.h"
#include "render/text/sanitize.h"

#include <stdlib.h>

void fg_ticket_add_place(struct fg_buf *out, const struct fg_record_place *place)
{
	char *label = fg_format(*place->run ? "run %s" : "a run%s", place->run);

	fg_sanitize_link(out, label, place->url);
	if (*place->cell)
		fg_sanitize_add(out, " in ", fg_md_code, place->cell);
	if (place->time != FG_NO_TIME)
		fg_buf_addf(out, " on %s", fg_date_text(place->time).text);
	free(label);
}

void fg_ticket_add_names(struct fg_buf *out, fg_text_list names)
{
	for (size_t i = 0; i < FG_MIN(names.count, FG_TICKET_MAX_LISTED); i++)
		fg_sanitize_add(out, i ? ", " : "", fg_md_code, names.items[i]);
	if (names.count > FG_TICKET_MAX_LISTED)
		fg_buf_addf(out, " and %zu more", names.count - FG_TICKET_MAX_LISTED);
}

void fg_ticket_add_field(struct fg_buf *out, const char *label, const char *text)
{
	if (!*text)
		return;
	fg_buf_addf(out, "\n- **%s:**", label);
	fg_sanitize_add(out, " ", fg_md_code, text);
}
