// SPDX-License-Identifier: GPL-2.0
/*
 * bpf_pointers TRACEPOINT:MASK... -- COMMAND...
 *
 * Attach a BPF program to each tracepoint while the command runs. MASK has a bit
 * for each argument to check. Notes whether each tracepoint fired, and the bits
 * of the arguments that were ever a null or error pointer.
 */
#include <linux/bpf.h>
#include <stddef.h>
#include <stdint.h>

#include "truth.h"

#define ARGUMENTS	12
#define MAX_ERRNO	4095

/* The one value of each program's map. */
struct findings {
	uint32_t fired;
	uint32_t bad[ARGUMENTS];
};

static int bpf(enum bpf_cmd command, union bpf_attr *attributes, const char *name)
{
	return must_succeed(syscall(SYS_bpf, command, attributes, sizeof(*attributes)), name);
}

static struct bpf_insn instruction(int code, int to, int from, int offset, int value)
{
	return (struct bpf_insn){ code, to, from, offset, value };
}

static struct bpf_insn set_to_one(size_t offset)
{
	return instruction(BPF_ST | BPF_MEM | BPF_W, BPF_REG_3, 0, offset, 1);
}

static int load_program(const char *name, unsigned long mask, int map)
{
	struct bpf_insn code[5 + 4 * ARGUMENTS], *next = code;
	union bpf_attr attributes;

	/* R1 points to the arguments, and from here on R3 to the findings. */
	*next++ = instruction(BPF_LD | BPF_IMM | BPF_DW, BPF_REG_3, BPF_PSEUDO_MAP_VALUE, 0, map);
	*next++ = instruction(0, 0, 0, 0, 0);
	*next++ = set_to_one(offsetof(struct findings, fired));
	for (int i = 0; i < ARGUMENTS; i++) {
		if (!(mask >> i & 1))
			continue;
		*next++ = instruction(BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_2, BPF_REG_1, 8 * i, 0);
		*next++ = instruction(BPF_ALU64 | BPF_ADD, BPF_REG_2, 0, 0, MAX_ERRNO);
		*next++ = instruction(BPF_JMP | BPF_JGT, BPF_REG_2, 0, 1, MAX_ERRNO);
		*next++ = set_to_one(offsetof(struct findings, bad[i]));
	}
	*next++ = instruction(BPF_ALU64 | BPF_MOV, BPF_REG_0, 0, 0, 0);
	*next++ = instruction(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);

	memset(&attributes, 0, sizeof(attributes));
	attributes.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
	attributes.insns = (uintptr_t)code;
	attributes.insn_cnt = next - code;
	attributes.license = (uintptr_t)"GPL";
	return bpf(BPF_PROG_LOAD, &attributes, name);
}

/* Returns the map. */
static int attach(const char *name, unsigned long mask)
{
	union bpf_attr attributes;
	int map;

	memset(&attributes, 0, sizeof(attributes));
	attributes.map_type = BPF_MAP_TYPE_ARRAY;
	attributes.key_size = sizeof(uint32_t);
	attributes.value_size = sizeof(struct findings);
	attributes.max_entries = 1;
	map = bpf(BPF_MAP_CREATE, &attributes, name);

	memset(&attributes, 0, sizeof(attributes));
	attributes.raw_tracepoint.name = (uintptr_t)name;
	attributes.raw_tracepoint.prog_fd = load_program(name, mask, map);
	bpf(BPF_RAW_TRACEPOINT_OPEN, &attributes, name);
	return map;
}

static void report(const char *name, int map)
{
	struct findings findings = { };
	union bpf_attr attributes;
	uint32_t key = 0, bad = 0;

	memset(&attributes, 0, sizeof(attributes));
	attributes.map_fd = map;
	attributes.key = (uintptr_t)&key;
	attributes.value = (uintptr_t)&findings;
	bpf(BPF_MAP_LOOKUP_ELEM, &attributes, name);
	for (int i = 0; i < ARGUMENTS; i++)
		bad |= findings.bad[i] << i;
	note("tracepoint name=%s fired=%u bad=%u", name, findings.fired, bad);
}

int main(int argc, char **argv)
{
	int maps[argc], end;
	pid_t child;

	for (end = 1; end < argc && strchr(argv[end], ':'); end++) {
		char *colon = strchr(argv[end], ':');

		*colon = '\0';
		maps[end] = attach(argv[end], strtoul(colon + 1, NULL, 0));
	}
	if (end + 1 >= argc || strcmp(argv[end], "--"))
		errx(2, "give tracepoints, -- and a command");

	child = must(fork());
	if (!child)
		must(execvp(argv[end + 1], argv + end + 1));
	if (await_child(child))
		errx(1, "the command failed");
	for (int i = 1; i < end; i++)
		report(argv[i], maps[i]);
	return 0;
}
