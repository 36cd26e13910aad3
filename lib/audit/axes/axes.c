#include "audit/axes/axes.h"

const struct fg_axis *const fg_axes[FG_AXIS_COUNT] = { &fg_axis_seeds,	    &fg_axis_clocks,
						       &fg_axis_network,    &fg_axis_isolation,
						       &fg_axis_contention, &fg_axis_output };
