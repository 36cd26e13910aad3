/*
 * Linux network namespaces, with which fg-audit cuts a test off from the network. Where the user
 * lacks the privilege for one, a user namespace supplies it. The two `enter` functions are for
 * `prepare` in struct fg_process: they run in the child, and return false with errno set on
 * failure.
 */
#ifndef FG_CONDITION_NETNS_H
#define FG_CONDITION_NETNS_H

#include <stdbool.h>

/* Enters a new network namespace that has only the loopback interface. */
bool fg_netns_enter_loopback(void);

/* The control for that: it acquires the same privilege, but keeps the network. */
bool fg_netns_enter_control(void);

/* Tries it in a child. Returns 0, or the errno that prevents it; ENOSYS on another system. */
int fg_netns_check(void);

#endif
