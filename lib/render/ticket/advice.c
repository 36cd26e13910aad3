/* The part of a ticket that is written once: suspects, how to reproduce it, and owners. */
#include "render/text/llm_notes.h"
#include "render/text/markdown.h"
#include "render/text/reproduce.h"
#include "render/text/sanitize.h"
#include "render/ticket/audit.h"
#include "render/ticket/ticket.h"

#include <stdlib.h>

enum { ADVICE_ROOM = 5700 };

static void begin_part(struct fg_buf *out, const char *text)
{
	while (!fg_ends_with(fg_buf_text(out), "\n\n"))
		fg_buf_addc(out, '\n');
	fg_buf_adds(out, text);
}

static void add_commit(struct fg_buf *out, const cJSON *commit)
{
	fg_sanitize_add(out, "- ", fg_md_text, fg_json_text(commit, "commit"));
	fg_sanitize_add(out, " ", fg_md_code, fg_json_text(commit, "subject"));
	if (*fg_json_text(commit, "author"))
		fg_sanitize_add(out, " by ", fg_md_text, fg_json_text(commit, "author"));
	if (fg_json_count(commit, "pull_request.number")) {
		char *label =
			fg_format("pull request %ld", fg_json_count(commit, "pull_request.number"));

		fg_buf_adds(out, ", in ");
		fg_sanitize_link(out, label, fg_json_text(commit, "pull_request.url"));
		free(label);
	}
	fg_buf_addc(out, '\n');
}

static void add_suspects(struct fg_buf *out, const cJSON *record)
{
	const cJSON *commits = fg_json_get(record, "blame.commits"), *commit;
	const cJSON *file = cJSON_GetArrayItem(fg_json_get(record, "blame.files"), 0);
	int shown = 0;

	if (!file && !cJSON_GetArraySize(commits))
		return;
	begin_part(out, "### Suspects\n\n");
	if (file) {
		fg_sanitize_add(out, "The likely source file is ", fg_md_code,
				fg_json_text(file, "path"));
		if (*fg_json_text(file, "why"))
			fg_sanitize_add(out, ": ", fg_md_text, fg_json_text(file, "why"));
		fg_buf_adds(out, "\n\n");
	}
	cJSON_ArrayForEach (commit, commits) {
		size_t start = out->length;

		add_commit(out, commit);
		if (!fg_md_keep_if_fits(out, start, ADVICE_ROOM / 2) || ++shown == FG_MAX_LISTED)
			break;
	}
	if (shown < cJSON_GetArraySize(commits) || fg_json_flag(record, "blame.truncated"))
		fg_buf_adds(out, "- and more\n");
}

/* A command that had to be cut or cleared would not be the one that we quoted. */
static void add_reproduction(struct fg_buf *out, const struct fg_ticket_content *brief)
{
	const cJSON *record = brief->records[0];
	struct fg_buf command = { 0 };
	bool known = fg_reproduce_command(&command, brief->reproduce, record);
	char *tamed = fg_sanitize(fg_buf_text(&command), FG_MAX_PHRASE);

	begin_part(out, "### Reproduce\n\n");
	if (*fg_json_text(record, "last_failure.commit")) {
		fg_sanitize_add(out, "It last failed at ", fg_md_text,
				fg_json_text(record, "last_failure.commit"));
		fg_buf_adds(out, ". ");
	}
	if (fg_equal(brief->type, "tracking"))
		fg_buf_adds(out, "A flake may take many tries. ");
	if (known && fg_equal(tamed, fg_buf_text(&command))) {
		fg_buf_adds(out, *brief->reproduce
					 ? "Run:\n\n"
					 : "This command is a guess; FlakeGuard's setting "
					   "`reproduce` replaces it.\n\n");
		fg_md_block(out, tamed);
	} else {
		fg_buf_adds(out, known ? "Run this test alone.\n"
				       : "Run this test alone; FlakeGuard's setting `reproduce` "
					 "puts the command here.\n");
	}
	free(tamed);
	fg_buf_release(&command);
}

static void add_owners(struct fg_buf *out, const struct fg_ticket_content *brief, bool ping)
{
	for (size_t i = 0; i < FG_MIN(brief->owners.count, FG_MAX_LISTED); i++) {
		if (i)
			fg_buf_adds(out, ", ");
		else
			begin_part(out, "Code owners: ");
		(ping ? fg_buf_adds : fg_md_code)(out, brief->owners.items[i]);
	}
}

void fg_ticket_advice(struct fg_buf *out, const struct fg_ticket_content *brief)
{
	bool issue = fg_equal(brief->type, "issue") || fg_equal(brief->type, "tracking");
	size_t start = out->length;

	if (issue) {
		add_suspects(out, brief->records[0]);
		add_reproduction(out, brief);
		fg_md_keep_if_fits(out, start, ADVICE_ROOM);
	}
	start = out->length;
	if (fg_equal(brief->type, "tracking")) {
		begin_part(out, "");
		fg_ticket_add_axes(out, brief->records[0]);
		fg_md_keep_if_fits(out, start, ADVICE_ROOM);
	}
	start = out->length;
	add_owners(out, brief, issue && brief->ping_owners);
	fg_md_keep_if_fits(out, start, ADVICE_ROOM);
	if (brief->count && !fg_equal(brief->type, "review"))
		fg_ticket_notes(out, brief->records[0]);
	begin_part(out, "---\nOpened by FlakeGuard, which never merges. If you close this, that "
			"stands; label it `flakeguard-superseded` to let a new one be opened.\n");
}
