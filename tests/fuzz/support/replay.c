/* Stands in for libFuzzer, with any compiler: gives the harness each file that is named. */
#include "../fuzz.h"

#include "io/files.h"

#include <stdio.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		struct fg_buf input = { 0 };

		fprintf(stderr, "replaying %s\n", argv[i]);
		fg_read_file(argv[i], &input);
		LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.length);
		fg_buf_release(&input);
	}
	return argc < 2;
}
