#include "services/jenkins/api.h"

#include "http/url.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#define NOT_JENKINS "the reply is not from Jenkins, but perhaps a sign-in page; check --api"

/* An error is a page of HTML, whose text is of no use to us. */
static void add_reason(const struct fg_rest *rest, const struct fg_rest_reply *reply,
		       struct fg_buf *out)
{
	if (reply->http.status == 403 && rest->has_token)
		fg_buf_adds(out, "; give JENKINS_USER the permissions Overall/Read, Job/Read and "
				 "Run/Artifacts");
}

static const struct fg_rest_api api = {
	.name = "Jenkins",
	.token_variables = "JENKINS_USER and JENKINS_TOKEN",
	.example = "https://HOST/jenkins",
	.add_reason = add_reason,
};

/* Jenkins never asks for credentials, so they are sent unasked. */
static char *basic_header(void)
{
	char *user = fg_strdup(fg_rest_variable("JENKINS_USER", ""));
	char *token = fg_strdup(fg_rest_variable("JENKINS_TOKEN", ""));
	const char *name = fg_trim(user), *secret = fg_trim(token);
	char *pair = fg_format("%s:%s", name, secret);
	unsigned char *encoded = fg_alloc(strlen(pair) / 3 + 2, 4);

	if (*secret && !*name)
		fg_die("set JENKINS_USER to the user whose token is in JENKINS_TOKEN");
	if (*secret)
		EVP_EncodeBlock(encoded, (const unsigned char *)pair, (int)strlen(pair));
	char *header = fg_rest_token_header(&api, "Authorization: Basic", (const char *)encoded);

	free(encoded);
	free(pair);
	free(token);
	free(user);
	return header;
}

/* Where the server's own address ends in that of a job, or NULL. */
static const char *end_of_root(const char *address)
{
	static const char *const marks[] = { "/job/", "/view/", "/me/my-views/" };
	const char *path = strchr(strstr(address, "://") + 3, '/'), *first = NULL;

	for (size_t i = 0; path && i < FG_LENGTH(marks); i++) {
		const char *mark = strstr(path, marks[i]);

		if (mark && (!first || mark < first))
			first = mark;
	}
	return first;
}

/* From "/view/All/job/a/job/b/12/console" it takes a and b. */
static void add_names_of_address(fg_strings *names, const char *path)
{
	char *copy = fg_strndup(path, strcspn(path, "?#")), *rest = copy + 1;

	for (char *word, *name; (word = strsep(&rest, "/"));) {
		if (!FG_EQUALS_ANY(word, "job", "view")) {
			if (names->count)
				break;
		} else if ((name = strsep(&rest, "/")) && *name && fg_equal(word, "job")) {
			FG_PUSH(*names, fg_url_unescape(name));
		}
	}
	free(copy);
}

static void add_names_of_path(fg_strings *names, const char *path)
{
	char *copy = fg_strdup(path), *rest = copy;

	for (char *name; (name = strsep(&rest, "/"));)
		if (*name)
			fg_strings_add(names, name);
	free(copy);
}

static bool set_project(struct fg_rest *rest, const fg_strings *names)
{
	struct fg_buf project = { 0 }, url = { 0 };

	fg_buf_adds(&url, rest->root);
	for (size_t i = 0; i < names->count; i++) {
		char *escaped = fg_url_escape(names->items[i]);

		fg_buf_addf(&project, "%s%s", i ? "/" : "", names->items[i]);
		fg_buf_addf(&url, "/job/%s", escaped);
		free(escaped);
	}
	rest->project = fg_buf_take(&project);
	rest->project_url = fg_buf_take(&url);
	return names->count && !fg_strings_have(names, ".") && !fg_strings_have(names, "..");
}

static bool has_password(const char *address)
{
	const char *host = address ? strstr(address, "://") : NULL;

	return host && host[3 + strcspn(host + 3, "/@")] == '@';
}

char *fg_jenkins_connect(struct fg_rest *rest, const struct fg_service_settings *settings)
{
	const char *given = settings->repo, *api_given = settings->api ? settings->api : "";
	bool pasted = strstr(given, "://") != NULL;
	const char *path = pasted ? end_of_root(given) : NULL;
	char *root = path ? fg_strndup(given, (size_t)(path - given))
			  : fg_strdup(fg_rest_variable("JENKINS_URL", ""));
	char *problem = fg_rest_open(rest, &api, settings, root, basic_header());
	fg_strings names = { 0 };

	if (path)
		add_names_of_address(&names, path);
	else if (!pasted)
		add_names_of_path(&names, given);
	/* It would be in every link that is stored or put in a ticket. */
	if (has_password(given) || has_password(*api_given ? api_given : root)) {
		free(problem);
		problem = fg_strdup("take the user and token out of Jenkins's address, and set "
				    "JENKINS_USER and JENKINS_TOKEN");
	} else if (!names.count || (!problem && !set_project(rest, &names))) {
		free(problem);
		problem = fg_format("bad value '%s' for %s: expected a job's path, such as "
				    "FOLDER/NAME, or its address, which has /job/ in it",
				    given, settings->repo_flag);
	} else if (!*root && !*api_given) {
		free(problem);
		problem = fg_format("say where Jenkins is: give %s the job's address, or set %s or "
				    "JENKINS_URL",
				    settings->repo_flag, settings->api_flag);
	}
	fg_strings_release(&names);
	free(root);
	return problem;
}

void fg_jenkins_choose_parent(struct fg_rest *rest)
{
	char *slash = strrchr(rest->project, '/');

	if (!slash)
		return;
	*slash = '\0';
	*strrchr(rest->project_url, '/') = '\0';
	*strrchr(rest->project_url, '/') = '\0';
}

bool fg_jenkins_get(struct fg_rest *rest, const char *url, char *tree, struct fg_rest_reply *reply,
		    struct fg_remote_error *error)
{
	char *escaped = fg_url_escape(tree);
	char *path = fg_format("%sapi/json?tree=%s", url + strlen(rest->root), escaped);
	bool read = fg_rest_get(rest, path, reply);

	free(path);
	free(escaped);
	free(tree);
	if (fg_rest_is_gone(reply)) {
		cJSON_Delete(reply->json);
		reply->json = NULL;
		return true;
	}
	if (reply->http.status / 100 == 2 && !cJSON_IsObject(reply->json))
		return fg_remote_fail(error, FG_REMOTE_REFUSED, NOT_JENKINS);
	return read || fg_rest_fail(reply, error);
}

enum fg_ci_file_status fg_jenkins_download(struct fg_rest *rest, const char *url, const char *below,
					   size_t limit, bool keep_end, struct fg_buf *bytes,
					   struct fg_remote_error *error)
{
	char *whole = fg_format("%s%s", url, below);
	struct fg_rest_request request = {
		.url = whole, .download = true, .limit = limit, .keep_end = keep_end
	};
	struct fg_rest_reply reply = { 0 };
	enum fg_ci_file_status status = fg_rest_read_file(rest, &request, &reply, bytes, error);

	/* We ask for no page. Kept as a log or as a file with no report, it would never be retried.
	 */
	if (status == FG_CI_FILE_READ &&
	    fg_starts_with(fg_http_header(&reply.http, "content-type"), "text/html")) {
		fg_remote_fail(error, FG_REMOTE_TRANSIENT, NOT_JENKINS);
		status = FG_CI_FILE_FAILED;
	} else if (status == FG_CI_FILE_READ && bytes->length > limit && keep_end) {
		memmove(bytes->data, bytes->data + bytes->length - limit, limit);
		fg_buf_cut(bytes, limit);
	} else if (status == FG_CI_FILE_READ && bytes->length > limit) {
		status = FG_CI_FILE_TOO_LARGE;
	}
	fg_rest_reply_release(&reply);
	free(whole);
	return status;
}
