#include "cause/log/scenes.h"

#include "base/alloc.h"

enum { PASSING_BITS = 1 << 26, KEPT_OF_PASSED_STEPS = 12 };

void fg_passing_add(struct fg_passing *passing, uint64_t shape)
{
	if (!passing->bits)
		passing->bits = fg_alloc(PASSING_BITS / 8, 1);
	for (int half = 0; half < 2; half++, shape >>= 32)
		passing->bits[shape % PASSING_BITS / 8] |= (uint8_t)(1 << shape % 8);
}

bool fg_passing_has(const struct fg_passing *passing, uint64_t shape)
{
	for (int half = 0; half < 2; half++, shape >>= 32)
		if (!passing->bits || !(passing->bits[shape % PASSING_BITS / 8] & 1 << shape % 8))
			return false;
	return true;
}

struct fg_scene *fg_scenes_next(struct fg_scenes *scenes, unsigned sign)
{
	struct fg_sign_scenes *kept = &scenes->of[sign];

	if (kept->firsts < FG_SCENES_EACH_END)
		return &kept->first[kept->firsts++];
	return &kept->last[kept->lasts++ % FG_SCENES_EACH_END];
}

void fg_scenes_thin(struct fg_scenes *scenes)
{
	for (size_t sign = 0; sign < FG_SIGNS; sign++) {
		struct fg_sign_scenes *kept = &scenes->of[sign];

		for (size_t i = KEPT_OF_PASSED_STEPS; i < kept->firsts; i++) {
			struct fg_scene *older = &kept->last[kept->lasts++ % FG_SCENES_EACH_END];
			struct fg_scene spare = *older;

			*older = kept->first[i];
			kept->first[i] = spare;
		}
		kept->firsts = FG_MIN(kept->firsts, KEPT_OF_PASSED_STEPS);
	}
}

void fg_scenes_release(struct fg_scenes *scenes)
{
	for (size_t sign = 0; sign < FG_SIGNS; sign++)
		for (size_t i = 0; i < FG_SCENES_EACH_END; i++) {
			fg_buf_release(&scenes->of[sign].first[i].bytes);
			fg_buf_release(&scenes->of[sign].last[i].bytes);
		}
}
