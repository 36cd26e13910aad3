/*
 * Guards text against what GitLab obeys even where Markdown shows it as code. The writers pass
 * every title and body through here. Mentions and references in a body do respect code, and
 * render/text/markdown.h has already put them there.
 *
 * Guarding a text again changes nothing, so a ticket can be read, edited and sent any number of
 * times. The caller frees each result.
 */
#ifndef FG_SERVICES_GITLAB_TEXT_H
#define FG_SERVICES_GITLAB_TEXT_H

/*
 * A note or a description, exactly as GitLab will save it. No line starts with a slash, as a quick
 * action must: old servers end a code block at any line of three backticks, whatever its fence.
 */
char *fg_gitlab_guard_body(const char *body);

/*
 * A merge request's description in which no "fixes #1" closes an issue on merging. Lines that are
 * in `saved`, the description so far, stay as they are, since a person may have meant them.
 */
char *fg_gitlab_guard_closing(const char *description, const char *saved);

/* A title within GitLab's limit, which mentions, refers to, closes and skips nothing. */
char *fg_gitlab_guard_title(const char *title);

#endif
