/*
 * The lease: the right to act on the history of one remote (sync.h), which one machine has at a
 * time. `fg-store lease` runs a command under it.
 *
 * A claim is a file whose name says who made it and when it expires. A machine that sees no live
 * claim removes the expired ones, puts its own, and lists again. It holds the lease if it then sees
 * no one else's; otherwise it withdraws and waits. Of two that put at once, at least one sees the
 * other, so this needs no compare-and-swap.
 *
 * The holder renews by putting a later claim, and then checks that its first one is still there.
 * Nobody takes over without removing that, so the check fails once anyone has. The holder stops a
 * third of the lease's time before its last claim expires. So clocks must agree within that much.
 */
#ifndef FG_SYNC_LEASE_H
#define FG_SYNC_LEASE_H

struct fg_lease_options {
	const char *address;
	long timeout; /* of one operation on the remote, in seconds, as are the others */
	long time;    /* how long a claim lasts */
	long wait;    /* how long to wait for another holder */
};

/*
 * Takes the lease, runs the command while renewing it, and gives it back. Returns the command's
 * status. It exits with FG_EXIT_AGAIN if the lease stays taken, and stops the command and returns
 * that if the lease is lost. Within such a command, it checks and renews the lease that is held.
 */
int fg_lease_run(const struct fg_lease_options *options, char *const *command);

#endif
