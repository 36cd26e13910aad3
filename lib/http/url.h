/*
 * Checking and escaping URLs, for the clients of web services. URLs are parsed by libcurl, which
 * also connects to them, so a check here cannot disagree with where a request really goes.
 */
#ifndef FG_HTTP_URL_H
#define FG_HTTP_URL_H

#include <stdbool.h>

/* Whether both have the same scheme, host and port. False if either is not a URL. */
bool fg_url_same_origin(const char *a, const char *b);

bool fg_url_is_loopback(const char *url);

/* Whether a secret may be sent there: over https, or over http to this machine. */
bool fg_url_is_secure(const char *url);

/* Percent-encode a query value, or a path whose slashes are kept, or decode either. Free it. */
char *fg_url_escape(const char *text);
char *fg_url_escape_path(const char *text);
char *fg_url_unescape(const char *text);

#endif
