#include "audit/experiment/failures.h"

#include "base/regex.h"
#include "base/text.h"

#include <stdlib.h>

struct fg_failure fg_audit_failure_text(const struct fg_audit_failure *failure)
{
	return (struct fg_failure){ failure->message, failure->detail, failure->output };
}

bool fg_is_network_error(const char *text)
{
	static struct fg_regex error = {
		.source =
			"(?i)connect(ion)? ?(refused|reset|aborted|error|time)|\\bE(CONN|NOTFOUND|AI_AGAIN)"
			"|(network is|host) unreachable|name resolution|getaddrinfo|gaierror|no such host"
			"|UnknownHost|dial tcp|socket hang up|read ?time(d )?out|RemoteDisconnected"
			"|URLError|bad gateway|service unavailable|gateway time"
	};

	return fg_regex_matches(&error, text);
}

static char *copy_of(const char *text)
{
	return fg_strdup(text ? text : "");
}

static struct fg_audit_failure *entry_for(struct fg_audit_failures *failures,
					  struct fg_failure failure)
{
	for (size_t i = 0; i < failures->list.count; i++)
		if (fg_failures_match(fg_audit_failure_text(&failures->list.items[i]), failure))
			return &failures->list.items[i];
	FG_PUSH(failures->list,
		(struct fg_audit_failure){ copy_of(failure.message), copy_of(failure.detail),
					   copy_of(failure.output),
					   .headline = fg_failure_headline(failure) });
	return &failures->list.items[failures->list.count - 1];
}

void fg_audit_failures_expect(struct fg_audit_failures *failures, struct fg_failure failure)
{
	char *headline = fg_failure_headline(failure);

	/* A bare "Failed" from a report would match no run. */
	if (*headline && !fg_failures_match(failure, (struct fg_failure){ 0 }))
		entry_for(failures, failure)->sought = true;
	free(headline);
}

const struct fg_audit_failure *fg_audit_failures_add(struct fg_audit_failures *failures,
						     struct fg_failure failure,
						     const char *fallback, const char *condition,
						     bool plain)
{
	struct fg_audit_failure *entry = entry_for(failures, failure);

	if (!*entry->headline) {
		free(entry->headline);
		entry->headline = fg_strdup(fallback);
	}
	if (!entry->count++)
		entry->condition = fg_strdup(condition);
	entry->sought |= plain && !failures->from_history;
	/* A server that cannot be reached shows in many ways, and a cut network in only one. */
	for (size_t i = 0; i < failures->list.count; i++)
		entry->sought |= failures->list.items[i].sought &&
				 fg_is_network_error(failures->list.items[i].headline) &&
				 fg_is_network_error(entry->headline);
	return entry;
}

const struct fg_audit_failure *fg_audit_failures_sought(const struct fg_audit_failures *failures)
{
	for (size_t i = 0; i < failures->list.count; i++)
		if (failures->list.items[i].sought)
			return &failures->list.items[i];
	return NULL;
}

void fg_audit_failures_release(struct fg_audit_failures *failures)
{
	for (size_t i = 0; i < failures->list.count; i++) {
		struct fg_audit_failure *failure = &failures->list.items[i];

		free(failure->message);
		free(failure->detail);
		free(failure->output);
		free(failure->headline);
		free(failure->condition);
	}
	free(failures->list.items);
	*failures = (struct fg_audit_failures){ 0 };
}
