// SPDX-License-Identifier: GPL-2.0
/* The options of start, record and collect. What they accept, the kernel must too. */
#include <stdlib.h>

#include "command.h"
#include "fuzz.h"
#include "options.h"

static enum options_for purpose;

static int parse(int argc, char **argv)
{
	struct options options;
	const struct ltt_config *config = &options.config;

	options_parse(&options, purpose, argc, argv);
	assert(config->subbuf_size >= LTT_SUBBUF_SIZE_MIN &&
	       config->subbuf_size <= LTT_SUBBUF_SIZE_MAX && !(config->subbuf_size % 4096));
	assert(config->nr_subbufs >= LTT_SUBBUFS_MIN && config->nr_subbufs <= LTT_SUBBUFS_MAX);
	assert(!options.max_disk || options.max_disk >= 2 * options.rotate_size);
	free(options.rules);
	return 0;
}

void fuzz(struct input *input)
{
	static const struct command command = { "start", "", "", NULL, parse };
	char **argv;
	int argc;

	purpose = take(input) % (FOR_COLLECT + 1);
	argv = take_words(input, command.name, &argc);
	command_run(&command, argc, argv);
}
