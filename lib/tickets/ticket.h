/* Tickets: the issues and pull requests that FlakeGuard opens. */
#ifndef FG_TICKETS_TICKET_H
#define FG_TICKETS_TICKET_H

#include "io/jsonl.h"

typedef fg_record_list fg_tickets;

/* Writes the file for fg-gate --tickets, oldest first, and replaces it atomically. */
void fg_tickets_save(fg_tickets *tickets, const char *path);
void fg_tickets_release(fg_tickets *tickets);

#endif
