#include "reports/discover/bazel_status.h"

/* The file is a protocol buffer: TestResultData, in Bazel's test_status.proto. */
enum { REMOTELY_CACHED = 7, START_TIME = 15 };
enum { VARINT = 0, BYTES = 2 };

static bool take_varint(struct fg_stream *in, uint64_t *number)
{
	*number = 0;
	for (int shift = 0; shift < 64 && fg_stream_peek(in, 1); shift += 7) {
		unsigned char byte = (unsigned char)*in->next++;

		*number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

static void skip(struct fg_stream *in, uint64_t length)
{
	for (size_t held; length && (held = fg_stream_peek(in, 1)); length -= held) {
		held = (size_t)FG_MIN(held, length);
		in->next += held;
	}
}

struct fg_bazel_status fg_bazel_status_read(struct fg_stream *in)
{
	struct fg_bazel_status status = { 0 };

	for (uint64_t key, value; take_varint(in, &key);) {
		if ((key % 8 != VARINT && key % 8 != BYTES) || !take_varint(in, &value))
			return (struct fg_bazel_status){ 0 };
		if (key % 8 == BYTES)
			skip(in, value);
		else if (key / 8 == REMOTELY_CACHED)
			status.cached = value;
		else if (key / 8 == START_TIME && value < (uint64_t)1e14)
			status.milliseconds = value;
	}
	return status;
}

void fg_bazel_status_apply(struct fg_bazel_status status, struct fg_results *report)
{
	if (status.milliseconds && report->time == FG_NO_TIME) {
		fg_results_saw_time(report,
				    fg_time_text((fg_time)(status.milliseconds / 1000)).text);
		report->microsecond = (uint32_t)(status.milliseconds % 1000 * 1000);
	}
	for (size_t i = 0; status.cached && i < report->results.count; i++)
		report->results.items[i].source = FG_CACHED;
	/* A cached result's time is that of the first run, and would date this run too. */
	if (status.cached)
		report->time = FG_NO_TIME;
}
