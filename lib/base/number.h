/* Parses numbers and booleans as people type them. Each parser takes the whole string, or fails. */
#ifndef FG_BASE_NUMBER_H
#define FG_BASE_NUMBER_H

#include <stdbool.h>

/* A whole number, zero or more. A spreadsheet's "3.0" is 3. */
bool fg_parse_count(const char *text, long *count);

/* A number from 0 to 1: "0.25", "0,25" or "25%". */
bool fg_parse_share(const char *text, double *share);

/* yes, true, on or 1, and their opposites, in any letter case. */
bool fg_parse_bool(const char *text, bool *truth);

/* A share for people to read: "31%", "4.2%", "0.07%". Only 0 and 1 print as 0% and 100%. */
struct fg_percent {
	char text[16];
};
struct fg_percent fg_percent(double share);

#endif
