/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the fuzz targets share. A target is linked with a tool's own objects, and
 * a function that it defines takes the place of the tool's. It runs in an empty
 * directory, and no input ever names a file.
 */
#ifndef FUZZ_H
#define FUZZ_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct input {
	const uint8_t *data;
	size_t size;
};

/* Each target defines this. The tool's exit() ends it. */
void fuzz(struct input *input);

/* The next byte, or 0 at the end. */
uint8_t take(struct input *input);
/* The rest, as words that end in NULs, after @first. Good until the next call. */
char **take_words(struct input *input, const char *first, int *count);
/* The rest, as patches to a large image: 3 bytes of offset, 1 of length, and the data. */
void take_patches(struct input *input, void *image, size_t size);

void put_file(const char *path, const void *data, size_t size);
/* Runs the tool's main() on a line of words, and returns its exit status. */
int run_tool(const char *line);

/* What libFuzzer calls, and the names that the Makefile makes. */
int tool_main(int argc, char **argv);
_Noreturn void __real_exit(int status);
_Noreturn void __wrap_exit(int status);
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
