#include "remote/tracker.h"

#include <stdio.h>

bool fg_tracker_check_version(long version, struct fg_remote_error *error)
{
	return version <= FG_MARKER_VERSION ||
	       fg_remote_fail(
		       error, FG_REMOTE_UNREADABLE,
		       "a newer FlakeGuard wrote one of the tickets (marker %ld); upgrade this one",
		       version);
}

struct fg_tracker_reference fg_tracker_reference(const struct fg_tracker *tracker,
						 const struct fg_ticket_id *id)
{
	struct fg_tracker_reference reference;

	snprintf(reference.text, sizeof(reference.text), "%s%s", tracker->id_prefix[id->kind],
		 *id->text ? id->text : "NEW");
	return reference;
}
