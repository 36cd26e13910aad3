/* URLs, read by the same parser that will connect to them. */
#ifndef FG_HTTP_URL_H
#define FG_HTTP_URL_H

#include <stdbool.h>

/* Whether both have one scheme, host and port. False if either is no URL. */
bool fg_url_same_origin(const char *a, const char *b);

bool fg_url_is_loopback(const char *url);

/* Whether a secret may be sent there: over https, or over http to this machine. */
bool fg_url_is_secure(const char *url);

/* `text` as one value in a query, or with its slashes kept as a path. The caller frees it. */
char *fg_url_escape(const char *text);
char *fg_url_escape_path(const char *text);

#endif
