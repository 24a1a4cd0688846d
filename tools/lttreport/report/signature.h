/* SPDX-License-Identifier: GPL-2.0 */
/* A syscall's parameters as the traced kernel declared them, and how to show each. */
#ifndef LTTREPORT_SIGNATURE_H
#define LTTREPORT_SIGNATURE_H

#include "constants.h"
#include "model/model.h"

enum style {
	STYLE_NUMBER,
	STYLE_HEX,
	STYLE_OCTAL,
	STYLE_ID,		/* a uid or a gid, where -1 means "as it is" */
	STYLE_PID,
	STYLE_FD,
	STYLE_DIRFD,
	STYLE_SIGNAL,
	STYLE_FLAGS,		/* with .flags */
	STYLE_CONSTANT,		/* with .constants */
	STYLE_CLONE,
	STYLE_NODE,		/* a file's type and mode */
	STYLE_OPTION,		/* of the level in the parameter before */
	STYLE_FCNTL,		/* what the command before takes */
	/* The rest are pointers, and an event may tell what is behind all but the first. */
	STYLE_POINTER,
	STYLE_PATH,
	STYLE_ADDRESS,
	STYLE_STATUS,
};

struct parameter {
	const char *type, *name;
	enum style style;
	unsigned int bits;
	bool is_signed;
	enum flag_set flags;
	const struct constants *constants;
};

struct signature {
	const char *name;
	unsigned int count;
	struct parameter parameters[MAX_REGISTERS];
	bool gives_pid;
};

/* NULL if the trace does not describe the call. It lasts as long as the process. */
const struct signature *signature_of(const struct model *model, const struct syscall *syscall);

/* The value in a register, less the bits that the parameter does not have. */
s64 parameter_value(const struct parameter *parameter, u64 raw);

/* Of a call such as fcntl, how many parameters the command in @values really takes. */
unsigned int signature_used(const struct signature *signature, const struct machine *machine,
			    const s64 *values);

#endif /* LTTREPORT_SIGNATURE_H */
