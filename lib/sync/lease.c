#include "sync/lease.h"

#include "base/timestamp.h"
#include "process/process.h"
#include "sync/sync.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Gives a command the path of its holder's first claim. */
#define LEASE_VARIABLE "FLAKEGUARD_LEASE_CLAIM"

enum { RENEWALS = 5, MAX_PAUSE = 15, GRACE = 5 };

/* A claim's number is its holder, and its time is when it expires. */
struct lease {
	const struct fg_lease_options *options;
	int64_t holder, span;
	char *first;	 /* the path of its first claim */
	int64_t renewed; /* when the last claim that is known to count was begun */
};

static void pause_for(int64_t microseconds)
{
	nanosleep(&(struct timespec){ microseconds / FG_SECOND, microseconds % FG_SECOND * 1000 },
		  NULL);
}

static int64_t random_below(int64_t limit)
{
	uint64_t bits = 0;
	FILE *source = fopen("/dev/urandom", "rb");

	if (!source || fread(&bits, sizeof(bits), 1, source) != 1)
		fg_die_errno("cannot read /dev/urandom");
	fclose(source);
	return (int64_t)(bits % (uint64_t)limit);
}

/* Returns its path, which the caller frees. */
static char *put_claim(const struct lease *lease, struct fg_transport *remote, int64_t now)
{
	struct fg_buf text = { 0 };

	fg_buf_addf(&text, "A sweep holds the lease until %s.\n",
		    fg_time_text((now + lease->span) / FG_SECOND).text);
	char *path = fg_file_id_path(FG_AREA_LEASES, lease->holder, now + lease->span, &text);

	fg_transport_stage(remote, path, &text);
	fg_transport_put(remote);
	fg_buf_release(&text);
	return path;
}

/* The latest expiry among the claims of others, or 0 if there are none. */
static int64_t taken_until(const struct lease *lease, const fg_strings *claims)
{
	int64_t until = 0;

	for (size_t i = 0; i < claims->count; i++)
		if (fg_file_id_of(claims->items[i]).number != lease->holder)
			until = FG_MAX(until, FG_MAX(fg_file_id_of(claims->items[i]).time, 1));
	return until;
}

/* Removes the holder's claims that expire before `before`, except `kept`, which may be NULL. */
static void remove_own(const struct lease *lease, struct fg_transport *remote,
		       const fg_strings *claims, int64_t before, const char *kept)
{
	fg_strings own = { 0 };

	for (size_t i = 0; i < claims->count; i++) {
		struct fg_file_id id = fg_file_id_of(claims->items[i]);

		if (id.number == lease->holder && id.time < before &&
		    !(kept && fg_equal(claims->items[i], kept)))
			fg_strings_add(&own, claims->items[i]);
	}
	fg_transport_remove(remote, &own);
	fg_strings_release(&own);
}

/* Returns 0 if it has taken the lease, or else until when another has it. */
static int64_t try_to_take(struct lease *lease, struct fg_transport *remote)
{
	int64_t now = fg_transport_now();
	fg_strings claims = fg_transport_list(remote, FG_AREA_LEASES);
	int64_t until = taken_until(lease, &claims);

	if (!until || until < now) {
		fg_transport_remove(remote, &claims);
		fg_strings_release(&claims);
		free(lease->first);
		lease->renewed = fg_transport_now();
		lease->first = put_claim(lease, remote, lease->renewed);
		claims = fg_transport_list(remote, FG_AREA_LEASES);
		until = taken_until(lease, &claims);
		if (!until && !fg_strings_have(&claims, lease->first))
			until = FG_MAX(now, 1);
		if (until)
			remove_own(lease, remote, &claims, INT64_MAX, NULL);
	}
	fg_strings_release(&claims);
	return until;
}

static void take(struct lease *lease)
{
	const struct fg_lease_options *options = lease->options;
	double deadline = fg_process_clock() + (double)options->wait;
	struct fg_transport remote;
	int64_t pause = FG_SECOND / 4, until;

	lease->holder = random_below(INT64_C(1000000000000000000));
	fg_transport_open(&remote, options->address, options->timeout);
	while ((until = try_to_take(lease, &remote))) {
		double left = deadline - fg_process_clock();

		if (left <= 0) {
			fg_warn("another sweep holds the lease on the remote %s, until %s unless it "
				"renews it; try again later, or raise --lock-wait",
				remote.shown, fg_time_text(until / FG_SECOND).text);
			fg_transport_close(&remote);
			_Exit(FG_EXIT_AGAIN);
		}
		/* At random, so that two that withdrew together do not meet again. */
		pause_for(random_below(FG_MIN(pause, (int64_t)(left * (double)FG_SECOND) + 1)));
		pause = FG_MIN(pause * 2, MAX_PAUSE * FG_SECOND);
	}
	fg_transport_close(&remote);
}

/* Returns false if another has taken over. Live claims stay, so that no listing can miss them all.
 */
static bool renew(const struct lease *lease, int64_t now)
{
	struct fg_transport remote;

	fg_transport_open(&remote, lease->options->address,
			  FG_MIN(lease->options->timeout, FG_MAX(lease->options->time / 3, 1)));
	free(put_claim(lease, &remote, now));
	fg_strings claims = fg_transport_list(&remote, FG_AREA_LEASES);
	bool held = fg_strings_have(&claims, lease->first);

	remove_own(lease, &remote, &claims, held ? now : INT64_MAX, lease->first);
	fg_strings_release(&claims);
	fg_transport_close(&remote);
	return held;
}

static void give_back(const struct lease *lease)
{
	struct fg_transport remote;

	fg_transport_open(&remote, lease->options->address, lease->options->timeout);
	fg_strings claims = fg_transport_list(&remote, FG_AREA_LEASES);

	remove_own(lease, &remote, &claims, INT64_MAX, NULL);
	fg_strings_release(&claims);
	fg_transport_close(&remote);
}

static volatile sig_atomic_t caught;

static void catch_signal(int number)
{
	caught = number;
}

static void handle_signals(void (*handler)(int))
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action = { .sa_handler = handler }, old;

	for (size_t i = 0; i < FG_LENGTH(numbers); i++)
		if (!sigaction(numbers[i], NULL, &old) && old.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
}

static pid_t start_child(void)
{
	pid_t child = fork();

	if (child < 0)
		fg_die_errno("cannot start a process");
	if (!child)
		handle_signals(SIG_DFL);
	return child;
}

static bool is_valid(const struct lease *lease)
{
	return fg_transport_now() - lease->renewed < lease->span - lease->span / 3;
}

/* A renewal runs in a child, so that one that hangs or dies cannot stop the watch on the clock. */
struct renewal {
	pid_t child; /* or 0 */
	int64_t started;
};

/* Starts a renewal if one is due, or takes its result. Returns whether the lease is still held. */
static bool keep(struct lease *lease, struct renewal *renewal)
{
	int64_t now = fg_transport_now();
	int status;

	if (renewal->child && waitpid(renewal->child, &status, WNOHANG) > 0) {
		renewal->child = 0;
		if (WIFEXITED(status) && WEXITSTATUS(status) == FG_EXIT_NO)
			return false;
		if (!status)
			lease->renewed = renewal->started;
	}
	if (!renewal->child && now - renewal->started >= lease->span / RENEWALS) {
		renewal->started = now;
		if (!(renewal->child = start_child()))
			_exit(renew(lease, now) ? FG_EXIT_OK : FG_EXIT_NO);
	}
	return is_valid(lease);
}

/* Returns the command's status. `patient` lets one that has lost the lease take its time to end. */
static int supervise(struct lease *lease, char *const *command, bool patient)
{
	struct renewal renewal = { .started = lease->renewed };
	pid_t child = start_child();
	int64_t lost = 0;
	int status = 0;

	if (!child) {
		execvp(command[0], command);
		fg_die_errno("cannot run %s", command[0]);
	}
	for (pid_t ended; (ended = waitpid(child, &status, WNOHANG)) != child; pause_for(10000)) {
		if (ended < 0 && errno != EINTR)
			fg_die_errno("cannot wait for %s", command[0]);
		if (caught)
			kill(child, caught), caught = 0;
		if (!lost && !keep(lease, &renewal)) {
			lost = fg_transport_now();
			kill(child, SIGTERM);
			fg_warn("the lease on the remote could not be renewed, so %s is stopped",
				command[0]);
		}
		if (lost && !patient && fg_transport_now() - lost > GRACE * FG_SECOND)
			kill(child, SIGKILL);
	}
	/* Its claim would otherwise arrive after the others have been removed. */
	if (renewal.child)
		waitpid(renewal.child, NULL, 0);
	if (lost)
		return FG_EXIT_AGAIN;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int fg_lease_run(const struct fg_lease_options *options, char *const *command)
{
	struct lease lease = { .options = options, .span = options->time * FG_SECOND };
	const char *inherited = getenv(LEASE_VARIABLE);
	int status = FG_EXIT_AGAIN;

	if (fg_sync_is_fork())
		fg_die("this job runs a fork's code, so it may not take the remote's lease and act");
	if (inherited) {
		lease.first = fg_strdup(inherited);
		lease.holder = fg_file_id_of(inherited).number;
		lease.renewed = fg_transport_now();
	} else {
		take(&lease);
		setenv(LEASE_VARIABLE, lease.first, 1);
	}
	if (inherited && !renew(&lease, lease.renewed)) {
		fg_warn("the lease on the remote has passed to another sweep, so %s is not run",
			command[0]);
	} else if (!is_valid(&lease)) {
		fg_warn("the remote took too long to grant the lease; try again, or raise --lease-time");
	} else {
		handle_signals(catch_signal);
		status = supervise(&lease, command, !inherited);
		handle_signals(SIG_DFL);
	}
	/* In a child, so that a remote that is down does not change the status. The lease lapses.
	 */
	pid_t child = inherited ? -1 : start_child();

	if (!child) {
		give_back(&lease);
		_exit(FG_EXIT_OK);
	}
	if (child > 0)
		waitpid(child, NULL, 0);
	free(lease.first);
	return status;
}
