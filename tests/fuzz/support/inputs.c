/* libFuzzer's entry, and the scratch files through which an input reaches our readers. */
#include "../fuzz.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Of the processor, since the time on the clock says more about the machine's other work. */
enum { MOST_SECONDS = 3 };

static struct {
	int fd;
	char path[32];
} slots[FUZZ_SLOTS];
static int usual_output;

/* `ulimit -S -t` ends a session; libFuzzer takes SIGUSR1 as a request to stop. */
static void stop(int number)
{
	(void)number;
	raise(SIGUSR1);
}

static void start(void)
{
	for (int i = 0; i < FUZZ_SLOTS; i++) {
		slots[i].fd = (int)syscall(SYS_memfd_create, "input", 0);
		CHECK(slots[i].fd >= 0);
		snprintf(slots[i].path, sizeof(slots[i].path), "/dev/fd/%d", slots[i].fd);
	}
	usual_output = dup(STDOUT_FILENO);
	sigaction(SIGXCPU, &(struct sigaction){ .sa_handler = stop, .sa_flags = SA_RESTART }, NULL);
}

const char *fuzz_file(int slot, const struct fg_buf *contents)
{
	int fd = slots[slot].fd;

	CHECK(pwrite(fd, fg_buf_text(contents), contents->length, 0) == (ssize_t)contents->length);
	CHECK(!ftruncate(fd, (off_t)contents->length));
	return slots[slot].path;
}

void fuzz_capture(int slot)
{
	fflush(stdout);
	fuzz_file(slot, &(struct fg_buf){ 0 });
	lseek(slots[slot].fd, 0, SEEK_SET);
	dup2(slots[slot].fd, STDOUT_FILENO);
}

const char *fuzz_captured(int slot)
{
	fflush(stdout);
	dup2(usual_output, STDOUT_FILENO);
	return slots[slot].path;
}

struct fg_buf fuzz_part(const struct fg_buf *input, int number)
{
	char *at = input->data, *end = at + input->length;

	for (;; number--) {
		char *feed = memchr(at, '\f', (size_t)(end - at));

		if (!number)
			return (struct fg_buf){ at, (size_t)((feed ? feed : end) - at), 0 };
		at = feed ? feed + 1 : end;
	}
}

const char *fuzz_part_file(const struct fg_buf *input, int number)
{
	struct fg_buf part = fuzz_part(input, number);

	return fuzz_file(number, &part);
}

void fuzz_fail(const char *file, int line, const char *claim)
{
	fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, claim);
	abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* No spare room, so that a read past the NUL is seen. */
	struct fg_buf input = { fg_alloc(size + 1, 1), size, size + 1 };
	clock_t began = clock();

	if (!usual_output)
		start();
	if (size)
		memcpy(input.data, data, size);
	fuzz_one(&input);
	free(input.data);
	CHECK(clock() - began < MOST_SECONDS * CLOCKS_PER_SEC);
	return 0;
}
