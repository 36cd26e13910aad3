/*
 * Keeps a change from choosing the settings of its own review, by which it could switch off the
 * rule that it breaks. screen/inputs/policy.h does the same for the screen, whose change is the
 * work tree.
 */
#ifndef FG_REVIEW_SETTINGS_H
#define FG_REVIEW_SETTINGS_H

#include "lint/project.h"

/*
 * Whether the change edits the settings file at `path`, or its folder. The change is the commits
 * since `base`, or with NULL what is staged. If so, the file's earlier text is appended to `old`;
 * that is nothing unless it was a regular file. It dies if git cannot list the change.
 */
bool fg_review_edits_settings(const struct fg_project *project, const char *base, const char *path,
			      struct fg_buf *old);

#endif
