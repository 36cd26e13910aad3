/*
 * The failures that fg-bisect looks for when no --signature names them: those that the bad end has
 * shown. They are kept in the `probe` records that first showed them, so that a search can resume.
 */
#ifndef FG_BISECT_SOUGHT_H
#define FG_BISECT_SOUGHT_H

#include "base/alloc.h"
#include "io/json.h"
#include "signature/same.h"

/* The key `sought` of each such probe. It does not own them. */
typedef FG_ARRAY(const cJSON *) fg_sought_failures;

/*
 * Whether the failure is one of them. Any is while there are none, and once there are so many that
 * the test's failures evidently cannot be told apart.
 */
bool fg_sought_matches(const fg_sought_failures *sought, struct fg_failure failure);

/* For a failure at the bad end: sets the probe's key `sought` if it is a new one. */
void fg_sought_note(const fg_sought_failures *sought, struct fg_failure failure, cJSON *probe);

#endif
