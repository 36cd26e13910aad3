#include "http/retry.h"

#include "base/number.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

void fg_http_sleep(double seconds)
{
	const char *text = getenv("FLAKEGUARD_WAIT_SCALE");
	double scale = 1;

	if (text && *text && !fg_parse_share(text, &scale))
		fg_die("bad value '%s' in FLAKEGUARD_WAIT_SCALE: expected a number from 0 to 1",
		       text);
	seconds *= scale;

	time_t whole = (time_t)seconds;
	struct timespec span = { whole, (long)((seconds - (double)whole) * 1e9) };

	nanosleep(&span, NULL);
}

bool fg_http_backoff(struct fg_http_backoff *backoff, double requested)
{
	backoff->wait = requested >= 0 ? requested : ldexp(backoff->first_wait, backoff->retries);
	if (backoff->retries >= backoff->max_retries || backoff->wait > backoff->max_wait)
		return false;
	if (backoff->notice)
		fg_warn("%s; waiting %.0f s", backoff->notice, backoff->wait);
	fg_http_sleep(backoff->wait);
	backoff->retries++;
	return true;
}

/* Negative unless the header starts with a number. Retry-After may also hold a date. */
static double header_number(const struct fg_http_reply *reply, const char *name)
{
	const char *text = fg_http_header(reply, name);

	return *text >= '0' && *text <= '9' ? strtod(text, NULL) : FG_HTTP_NO_WAIT_GIVEN;
}

double fg_http_retry_after(const struct fg_http_reply *reply)
{
	double milliseconds = header_number(reply, "retry-after-ms");

	return milliseconds > 0 ? milliseconds / 1000 : header_number(reply, "retry-after");
}

bool fg_http_is_transient(const struct fg_http_reply *reply)
{
	return (!reply->status && !reply->too_large) || reply->status >= 500;
}
