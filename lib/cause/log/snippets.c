#include "cause/log/snippets.h"

#include "base/alloc.h"

enum { KEPT_OF_PASSED_STEPS = 12 };

struct fg_snippet *fg_snippets_next(struct fg_snippets *snippets, unsigned kind)
{
	struct fg_snippets_of_kind *kept = &snippets->of[kind];

	if (kept->firsts < FG_SNIPPETS_EACH_END)
		return &kept->first[kept->firsts++];
	return &kept->last[kept->lasts++ % FG_SNIPPETS_EACH_END];
}

void fg_snippets_thin(struct fg_snippets *snippets)
{
	for (size_t kind = 0; kind < FG_LINE_KINDS; kind++) {
		struct fg_snippets_of_kind *kept = &snippets->of[kind];

		for (size_t i = KEPT_OF_PASSED_STEPS; i < kept->firsts; i++) {
			struct fg_snippet *older =
				&kept->last[kept->lasts++ % FG_SNIPPETS_EACH_END];
			struct fg_snippet spare = *older;

			*older = kept->first[i];
			kept->first[i] = spare;
		}
		kept->firsts = FG_MIN(kept->firsts, KEPT_OF_PASSED_STEPS);
	}
}

void fg_snippets_release(struct fg_snippets *snippets)
{
	for (size_t kind = 0; kind < FG_LINE_KINDS; kind++)
		for (size_t i = 0; i < FG_SNIPPETS_EACH_END; i++) {
			fg_buf_release(&snippets->of[kind].first[i].bytes);
			fg_buf_release(&snippets->of[kind].last[i].bytes);
		}
}
