/* Runs a suite's command with a timeout and without showing its output, as fg-scan needs. */
#ifndef FG_SUITE_UNSEEN_H
#define FG_SUITE_UNSEEN_H

#include "process/foreground.h"

/*
 * It takes the place of fg_foreground_run(). What the command prints goes to `console` or, without
 * one, to `output`. `stall` is as in struct fg_condition. Returns whether the time ran out.
 */
bool fg_suite_run_unseen(struct fg_foreground *command, double timeout, long stall);

#endif
