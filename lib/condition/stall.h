/*
 * Stalls a run as an overloaded machine does, by stopping its processes again and again. Unlike CPU
 * load this also delays a test that mostly sleeps, and it costs the rest of the machine nothing.
 */
#ifndef FG_CONDITION_STALL_H
#define FG_CONDITION_STALL_H

#include <sys/types.h>

/* A stalled run takes up to this many times as long. */
enum { FG_STALL_SLOWDOWN = 4 };

/*
 * Starts a child that stops the process group for `milliseconds` at a time, and returns its id. If
 * this process is killed, the child lets the group go on and exits.
 */
pid_t fg_stall_start(pid_t group, long milliseconds);
void fg_stall_stop(pid_t child, pid_t group);

#endif
