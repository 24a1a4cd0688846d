/* SPDX-License-Identifier: GPL-2.0 */
/* The options of start, record, collect and prepare. These functions die on a mistake. */
#ifndef LTTCTL_OPTIONS_H
#define LTTCTL_OPTIONS_H

#include "catalog.h"

#define FILTER_TEXT_SIZE	256

struct rule {
	u32 type;		/* LTT_RULE_ */
	u64 value;
	const char *cgroup;	/* in place of the value, for LTT_RULE_CGROUP */
};

struct options {
	const char *output;	/* NULL for a name of our choosing */
	bool adopt;		/* take the boot session, which has its own settings */
	bool keep_running;
	bool compress;

	struct ltt_config config;
	struct ltt_event_set events;
	struct rule *rules;
	size_t nr_rules;
	char filter[FILTER_TEXT_SIZE];	/* as typed, for status */

	/* Each of these is 0 for "never" or "no limit". */
	u64 flush_interval;
	u64 rotate_time;
	u64 rotate_size;
	u64 max_disk;

	u32 max_snapshots;
};

enum options_for { FOR_START, FOR_RECORD, FOR_COLLECT, FOR_PREPARE };

extern const char session_options_help[];
extern const char collect_options_help[];
extern const char prepare_options_help[];

/* For record and prepare, leaves optind at CMD, and the session without a name. */
void options_parse(struct options *options, enum options_for command, int argc, char **argv);

void options_add_rule(struct options *options, u32 type, u64 value);
bool options_have_rule(const struct options *options, u32 type);

#endif
