#include "remote/error.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

bool fg_remote_fail(struct fg_remote_error *error, enum fg_remote_failure failure,
		    const char *format, ...)
{
	struct fg_buf message = { 0 };

	FG_BUF_ADD_VARARGS(&message, format);
	fg_remote_error_release(error);
	*error = (struct fg_remote_error){ .failure = failure, .message = fg_buf_take(&message) };
	return false;
}

bool fg_remote_advise(struct fg_remote_error *error, char *url, const char *format, ...)
{
	struct fg_buf message = { 0 };
	size_t length = strlen(error->message);

	fg_buf_add(&message, error->message, length - fg_ends_with(error->message, "."));
	fg_buf_adds(&message, "; ");
	FG_BUF_ADD_VARARGS(&message, format);
	free(error->message);
	free(error->url);
	error->message = fg_buf_take(&message);
	error->url = url;
	return false;
}

bool fg_remote_is_transient(const struct fg_remote_error *error)
{
	return error->failure == FG_REMOTE_TRANSIENT || error->failure == FG_REMOTE_UNSENT;
}

void fg_remote_error_release(struct fg_remote_error *error)
{
	free(error->message);
	free(error->url);
	*error = (struct fg_remote_error){ 0 };
}
