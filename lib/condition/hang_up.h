/*
 * For the condition network=hangup. The test has only its own loopback, as with network=loopback
 * (netns.h), but there each TCP port on which this machine listens has a stand-in that accepts a
 * connection and closes it. So the test meets a server that is unwell, and not one that is absent.
 * Nothing reaches the real servers.
 */
#ifndef FG_CONDITION_HANG_UP_H
#define FG_CONDITION_HANG_UP_H

#include <stdbool.h>

/* For `prepare` in struct fg_process. The stand-in ends with the run's process group. */
bool fg_hang_up_enter(void);

#endif
