/* Which records fg-ask asks about. */
#ifndef FG_LLM_TASKS_ASK_SUBJECTS_H
#define FG_LLM_TASKS_ASK_SUBJECTS_H

#include "io/jsonl.h"

/* The records that would share one ticket. The first speaks for all, and all get its notes. */
typedef FG_ARRAY(cJSON *) fg_subject;
typedef FG_ARRAY(fg_subject) fg_subjects;

/* Those that the gate passed for a new issue or a quarantine, issues first; or `all`. */
fg_subjects fg_subjects_find(const fg_record_list *records, bool all);

/* The latest few signatures of logs that the gate left alone for want of a cause. */
fg_subjects fg_subjects_unexplained(const fg_record_list *records);

void fg_subjects_release(fg_subjects *subjects);

/*
 * Names the record and its action, held or not, from sweep to sweep. It leaves out the group, which
 * a test may join or leave meanwhile. The caller frees it.
 */
char *fg_subject_own_name(const cJSON *record);

#endif
