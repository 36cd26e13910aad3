/*
 * Artificial CPU load: child processes that spin, with which fg-audit slows a test down. They also
 * exit by themselves when this process ends, however that happens.
 */
#ifndef FG_CONDITION_CPU_LOAD_H
#define FG_CONDITION_CPU_LOAD_H

#include "base/alloc.h"

#include <sys/types.h>

typedef FG_ARRAY(pid_t) fg_cpu_load;

/* Zero `load` first. Dies if a process cannot be started. */
void fg_cpu_load_start(fg_cpu_load *load, long per_processor);
void fg_cpu_load_stop(fg_cpu_load *load);

#endif
