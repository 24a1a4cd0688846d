// SPDX-License-Identifier: GPL-2.0
/* Runs a command-line tool again and again in one process. */
#include <fcntl.h>
#include <ftw.h>
#include <getopt.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"

#define MAX_WORDS	64

static jmp_buf *on_exit_jump;
static int exit_status;

void __wrap_exit(int status)
{
	if (!on_exit_jump)
		__real_exit(status);
	exit_status = status;
	longjmp(*on_exit_jump, 1);
}

uint8_t take(struct input *input)
{
	if (!input->size)
		return 0;
	input->size--;
	return *input->data++;
}

/* Each in an allocation of its own, so that a read past its end is seen. */
static char **split(const char *first, const char *text, size_t size, char separator, int *count)
{
	static char *words[MAX_WORDS + 1], *owned[MAX_WORDS];
	const char *end = text + size, *next;

	for (int i = 0; i < MAX_WORDS; i++)
		free(owned[i]);
	memset(owned, 0, sizeof(owned));
	owned[0] = strdup(first);
	for (*count = 1; text < end && *count < MAX_WORDS; text = next + (next < end)) {
		next = memchr(text, separator, end - text) ?: end;
		owned[(*count)++] = strndup(text, next - text);
	}
	optind = 0;
	return memcpy(words, owned, sizeof(owned));
}

char **take_words(struct input *input, const char *first, int *count)
{
	return split(first, (const char *)input->data, input->size, '\0', count);
}

void take_patches(struct input *input, void *image, size_t size)
{
	while (input->size) {
		size_t at = 0;

		for (int i = 0; i < 3; i++)
			at = at << 8 | take(input);
		for (int length = take(input); length && input->size; length--)
			((uint8_t *)image)[at++ % size] = take(input);
	}
}

void put_file(const char *path, const void *data, size_t size)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
	ssize_t written = write(fd, data, size);

	assert(written == (ssize_t)size);
	close(fd);
}

int run_tool(const char *line)
{
	jmp_buf *outer = on_exit_jump, here;
	int argc;
	char **argv = split("tool", line, strlen(line), ' ', &argc);

	on_exit_jump = &here;
	if (!setjmp(here))
		exit_status = tool_main(argc, argv);
	on_exit_jump = outer;
	return exit_status;
}

/* Whatever the input, nothing that a tool prints may steer a terminal. */
static ssize_t check_output(void *cookie, const char *text, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (text[i] == 0x7f ||
		    ((uint8_t)text[i] < ' ' && text[i] != '\n' && text[i] != '\t'))
			abort();
	return size;
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *ftw)
{
	return ftw->level ? remove(path) : 0;
}

/* Below the one that it was started in, so that we never empty a directory of the user's. */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	char scratch[] = "scratch-XXXXXX";

	if (!mkdtemp(scratch) || chdir(scratch))
		abort();
	setenv("TMPDIR", ".", true);
	setenv("TZ", "UTC0", true);
	unsetenv("SUDO_UID");
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *sink, *real_stdout, *real_stderr;
	static struct input input;
	static int first_free;
	jmp_buf here;

	if (!sink) {
		sink = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = check_output });
		real_stdout = stdout;
		real_stderr = stderr;
	}
	input = (struct input){ data, size };
	first_free = dup(STDERR_FILENO);
	stdout = sink;
	stderr = sink;
	on_exit_jump = &here;
	if (!setjmp(here))
		fuzz(&input);
	on_exit_jump = NULL;

	fflush(NULL);
	stdout = real_stdout;
	stderr = real_stderr;
	closefrom(first_free);
	nftw(".", remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	return 0;
}
