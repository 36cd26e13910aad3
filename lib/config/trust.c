#include "config/trust.h"

#include "config/checkout.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char leads_out[] = "leads out of the checkout, or holds a link that does";

/* Every FG_SETTING needs a row, or the build fails. */
static const struct fg_setting settings[] = {
	{ "api", FG_TRUST_USER, "says where the token is sent", NULL },
	{ "service", FG_TRUST_USER, "says which token is sent", "github" },
	{ "tracker", FG_TRUST_USER, "says which token is sent", NULL },
	{ "tracker-api", FG_TRUST_USER, "says where the token is sent", NULL },
	{ "remote", FG_TRUST_USER, "says where results are sent, and whose history is believed",
	  NULL },
	{ "lease-time", FG_TRUST_USER, "can keep every other sweep from acting", NULL },
	{ "model-provider", FG_TRUST_USER, "sends code and results to a service", "none" },
	{ "model-url", FG_TRUST_USER, "says where the API key is sent", NULL },
	{ "stronger-model", FG_TRUST_USER, "can say where the API key is sent", NULL },
	{ "base", FG_TRUST_USER, "names the branch to write to", NULL },
	{ "branch-prefix", FG_TRUST_USER, "names the branches to write to", NULL },
	{ "commit-message", FG_TRUST_USER, "can close issues and notify people", NULL },
	{ "allow-default-branch", FG_TRUST_USER, "lets the default branch be written to", NULL },
	{ "author", FG_TRUST_USER, "lets another account's tickets be changed", NULL },
	{ "keep-days", FG_TRUST_USER, "deletes history", NULL },
	{ "keep-sweeps", FG_TRUST_USER, "deletes saved sweeps", NULL },
	{ "pass-env", FG_TRUST_USER_OPTIONAL, "gives a secret to the checkout's code", NULL },
	{ "setup", FG_TRUST_USER, "is a command to run", NULL },
	{ "wrapper", FG_TRUST_USER, "is a command to run", NULL },
	{ "libfaketime", FG_TRUST_USER, "is a library to run", NULL },
	{ "runner", FG_TRUST_NAME, "is a command to run, unless it names a shipped runner", NULL },
	{ "store", FG_TRUST_FOLDER, leads_out, NULL },
	{ "model-cache", FG_TRUST_FOLDER, leads_out, NULL },
	{ "clone", FG_TRUST_PATH, leads_out, NULL },
	{ "link", FG_TRUST_PATH, leads_out, NULL },
	{ "rules", FG_TRUST_PATH, leads_out, NULL },
	{ "allow-broken", FG_TRUST_ANYONE, NULL, NULL },
	{ "allow-unchecked", FG_TRUST_ANYONE, NULL, NULL },
	{ "assumed-rate", FG_TRUST_ANYONE, NULL, NULL },
	{ "audit-budget", FG_TRUST_ANYONE, NULL, NULL },
	{ "audit-load", FG_TRUST_ANYONE, NULL, NULL },
	{ "baseline-runs", FG_TRUST_ANYONE, NULL, NULL },
	{ "branch", FG_TRUST_ANYONE, NULL, NULL },
	{ "chronic-days", FG_TRUST_ANYONE, NULL, NULL },
	{ "close-runs", FG_TRUST_ANYONE, NULL, NULL },
	{ "days", FG_TRUST_ANYONE, NULL, NULL },
	{ "disable-rule", FG_TRUST_ANYONE, NULL, NULL },
	{ "explain-steps", FG_TRUST_ANYONE, NULL, NULL },
	{ "fail-on", FG_TRUST_ANYONE, NULL, NULL },
	{ "fail-on-missing", FG_TRUST_ANYONE, NULL, NULL },
	{ "failure-status", FG_TRUST_ANYONE, NULL, NULL },
	{ "fixed-chance", FG_TRUST_ANYONE, NULL, NULL },
	{ "forks", FG_TRUST_ANYONE, NULL, NULL },
	{ "formats", FG_TRUST_ANYONE, NULL, NULL },
	{ "hold-days", FG_TRUST_ANYONE, NULL, NULL },
	{ "id-rule", FG_TRUST_ANYONE, NULL, NULL },
	{ "ignore", FG_TRUST_ANYONE, NULL, NULL },
	{ "incident-size", FG_TRUST_ANYONE, NULL, NULL },
	{ "infer-passes", FG_TRUST_ANYONE, NULL, NULL },
	{ "job-artifact", FG_TRUST_ANYONE, NULL, NULL },
	{ "job-cell", FG_TRUST_ANYONE, NULL, NULL },
	{ "layout", FG_TRUST_ANYONE, NULL, NULL },
	{ "lock-wait", FG_TRUST_ANYONE, NULL, NULL },
	{ "max-actions", FG_TRUST_ANYONE, NULL, NULL },
	{ "max-age", FG_TRUST_ANYONE, NULL, NULL },
	{ "max-calls", FG_TRUST_ANYONE, NULL, NULL },
	{ "max-megabytes", FG_TRUST_ANYONE, NULL, NULL },
	{ "max-open", FG_TRUST_ANYONE, NULL, NULL },
	{ "max-requests", FG_TRUST_ANYONE, NULL, NULL },
	{ "max-reruns", FG_TRUST_ANYONE, NULL, NULL },
	{ "max-streak", FG_TRUST_ANYONE, NULL, NULL },
	{ "max-wait", FG_TRUST_ANYONE, NULL, NULL },
	{ "min-confidence", FG_TRUST_ANYONE, NULL, NULL },
	{ "min-failures", FG_TRUST_ANYONE, NULL, NULL },
	{ "min-runs", FG_TRUST_ANYONE, NULL, NULL },
	{ "min-test-share", FG_TRUST_ANYONE, NULL, NULL },
	{ "model", FG_TRUST_ANYONE, NULL, NULL },
	{ "model-max-tokens", FG_TRUST_ANYONE, NULL, NULL },
	{ "model-tasks", FG_TRUST_ANYONE, NULL, NULL },
	{ "model-timeout", FG_TRUST_ANYONE, NULL, NULL },
	{ "model-tokens-field", FG_TRUST_ANYONE, NULL, NULL },
	{ "never-quarantine", FG_TRUST_ANYONE, NULL, NULL },
	{ "no-flaky", FG_TRUST_ANYONE, NULL, NULL },
	{ "only-artifact", FG_TRUST_ANYONE, NULL, NULL },
	{ "only-branch", FG_TRUST_ANYONE, NULL, NULL },
	{ "only-event", FG_TRUST_ANYONE, NULL, NULL },
	{ "only-job", FG_TRUST_ANYONE, NULL, NULL },
	{ "only-workflow", FG_TRUST_ANYONE, NULL, NULL },
	{ "overdue-days", FG_TRUST_ANYONE, NULL, NULL },
	{ "patch-attempts", FG_TRUST_ANYONE, NULL, NULL },
	{ "ping-owners", FG_TRUST_ANYONE, NULL, NULL },
	{ "protect", FG_TRUST_ANYONE, NULL, NULL },
	{ "pytest-hook", FG_TRUST_ANYONE, NULL, NULL },
	{ "quarantine-reruns", FG_TRUST_ANYONE, NULL, NULL },
	{ "recent-days", FG_TRUST_ANYONE, NULL, NULL },
	{ "recovery-chance", FG_TRUST_ANYONE, NULL, NULL },
	{ "release-chance", FG_TRUST_ANYONE, NULL, NULL },
	{ "release-runs", FG_TRUST_ANYONE, NULL, NULL },
	{ "remote-timeout", FG_TRUST_ANYONE, NULL, NULL },
	{ "reproduce", FG_TRUST_ANYONE, NULL, NULL },
	{ "rerun-budget", FG_TRUST_ANYONE, NULL, NULL },
	{ "reserve", FG_TRUST_ANYONE, NULL, NULL },
	{ "rise-factor", FG_TRUST_ANYONE, NULL, NULL },
	{ "rise-rate", FG_TRUST_ANYONE, NULL, NULL },
	{ "rule-out", FG_TRUST_ANYONE, NULL, NULL },
	{ "run-url", FG_TRUST_ANYONE, NULL, NULL },
	{ "samples", FG_TRUST_ANYONE, NULL, NULL },
	{ "scan-budget", FG_TRUST_ANYONE, NULL, NULL },
	{ "setup-timeout", FG_TRUST_ANYONE, NULL, NULL },
	{ "silent-days", FG_TRUST_ANYONE, NULL, NULL },
	{ "since", FG_TRUST_ANYONE, NULL, NULL },
	{ "skip-bad", FG_TRUST_ANYONE, NULL, NULL },
	{ "stale-days", FG_TRUST_ANYONE, NULL, NULL },
	{ "streak-chance", FG_TRUST_ANYONE, NULL, NULL },
	{ "suspect-commits", FG_TRUST_ANYONE, NULL, NULL },
	{ "suspect-files", FG_TRUST_ANYONE, NULL, NULL },
	{ "target-requests", FG_TRUST_ANYONE, NULL, NULL },
	{ "test-path", FG_TRUST_ANYONE, NULL, NULL },
	{ "timeout", FG_TRUST_ANYONE, NULL, NULL },
	{ "unclear-days", FG_TRUST_ANYONE, NULL, NULL },
	{ "until", FG_TRUST_ANYONE, NULL, NULL },
};

const struct fg_setting *fg_setting_find(const char *name, size_t length)
{
	for (size_t i = 0; i < FG_LENGTH(settings); i++)
		if (strlen(settings[i].name) == length && !strncmp(settings[i].name, name, length))
			return &settings[i];
	return NULL;
}

bool fg_checkout_may_set(const struct fg_setting *setting, const char *value)
{
	switch (setting->trust) {
	case FG_TRUST_ANYONE:
		return true;
	case FG_TRUST_PATH:
		return fg_path_stays_in_checkout(value);
	case FG_TRUST_FOLDER:
		return fg_folder_stays_in_checkout(value);
	case FG_TRUST_NAME:
		return !strchr(value, '/');
	case FG_TRUST_USER:
	case FG_TRUST_USER_OPTIONAL:
		break;
	}
	return setting->off && !strcasecmp(value, setting->off);
}

char *fg_setting_variable(const struct fg_setting *setting)
{
	char *name = fg_format("FLAKEGUARD_%s", setting->name);

	for (char *at = name; *at; at++)
		*at = *at == '-' ? '_' : (char)toupper((unsigned char)*at);
	return name;
}
