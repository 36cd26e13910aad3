/* The network axis: does the test need a server that it does not start itself? */
#include "audit/axes/axes.h"
#include "condition/netns.h"

#include <errno.h>
#include <string.h>

/* A test that cannot work at all without its server is not flaky for that, so the server is made to
 * misbehave. */
static void try_hanging_up(struct fg_audit *audit, struct fg_audit_condition *without,
			   struct fg_axis_finding *finding)
{
	struct fg_audit_condition with = { .name = fg_strdup("with servers that hang up"),
					   .variation.network = FG_NETWORK_HANG_UP };
	struct fg_axis_finding second = { 0 };

	if (fg_audit_try(audit, (audit->runs + 3) / 4, &with, without, &second)) {
		fg_axis_finding_release(finding);
		*finding = second;
	} else {
		fg_axis_finding_release(&second);
	}
	fg_audit_condition_release(&with);
}

static void examine(struct fg_audit *audit, struct fg_axis_finding *finding)
{
	struct fg_audit_condition with = { .name = fg_strdup("with only loopback"),
					   .variation.network = FG_NETWORK_LOOPBACK };
	struct fg_audit_condition without = { .name = fg_strdup("with the network"),
					      .variation.network = FG_NETWORK_CONTROL };
	int problem = fg_netns_check();

	if (problem == ENOSYS)
		fg_axis_finding_set(
			finding, FG_AXIS_NOT_TRIED,
			"This system has no network namespaces. Audit the test on Linux.");
	else if (problem)
		fg_axis_finding_set(
			finding, FG_AXIS_NOT_TRIED,
			"No network namespace can be made: %s. Audit it as root, or where user namespaces are allowed; a container needs CAP_SYS_ADMIN and CAP_NET_ADMIN.",
			strerror(problem));
	else if (!fg_audit_try(audit, (audit->runs + 3) / 4, &with, &without, finding) &&
		 audit->other_failures)
		try_hanging_up(audit, &without, finding);
	fg_audit_condition_release(&with);
	fg_audit_condition_release(&without);
}

const struct fg_axis fg_axis_network = {
	"network",
	"It needs a server that it does not start, on this machine or another. Use a fake, or have the test start its own on loopback; keep checks of the real service out of the suite that gates changes.",
	examine,
};
