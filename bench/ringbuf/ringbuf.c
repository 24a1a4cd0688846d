// SPDX-License-Identifier: GPL-2.0
/*
 * ringbuf OBJECT MIB memory|file OUTPUT COMMAND...
 *
 * A minimal eBPF tracer, for ltt to be compared with. It attaches the programs
 * of probes.bpf.c while COMMAND runs. With "file" it empties the ring buffer into
 * OUTPUT as it goes, and with "memory" only at the end.
 */
#include <bpf/libbpf.h>
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROBES		2
/* Polling costs the traced programs less than wake-ups would. */
#define POLL_US		10000

static char batch[512 * 1024];
static size_t batched;
static FILE *output;

static void flush(void)
{
	if (fwrite(batch, 1, batched, output) != batched || fflush(output))
		err(1, "cannot write the trace");
	batched = 0;
}

static int take(void *unused __attribute__((unused)), void *record, size_t size)
{
	if (batched + size > sizeof(batch))
		flush();
	memcpy(batch + batched, record, size);
	batched += size;
	return 0;
}

static void consume(struct ring_buffer *ring)
{
	if (ring_buffer__consume(ring) < 0)
		err(1, "cannot read the ring buffer");
}

static void attach(struct bpf_object *object, struct bpf_link *links[PROBES])
{
	static const char *const names[PROBES] = { "on_entry", "on_exit" };

	for (size_t i = 0; i < PROBES; i++) {
		links[i] = bpf_program__attach(bpf_object__find_program_by_name(object, names[i]));
		if (!links[i])
			err(1, "cannot attach %s", names[i]);
	}
}

/* Returns the command's wait status. */
static int run(char **command, struct ring_buffer *ring, bool streaming)
{
	pid_t child = fork(), ended;
	int status;

	if (child < 0)
		err(1, "fork");
	if (!child) {
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	while (!(ended = waitpid(child, &status, streaming ? WNOHANG : 0))) {
		usleep(POLL_US);
		consume(ring);
	}
	if (ended < 0)
		err(1, "waitpid");
	return status;
}

static void print_losses(struct bpf_object *object)
{
	__u32 key = 0;
	__u64 lost;

	if (bpf_map__lookup_elem(bpf_object__find_map_by_name(object, ".bss"), &key, sizeof(key),
				 &lost, sizeof(lost), 0))
		err(1, "cannot read the count of lost events");
	printf("Lost %llu events\n", lost);
}

int main(int argc, char **argv)
{
	struct bpf_link *links[PROBES];
	struct bpf_object *object;
	struct ring_buffer *ring;
	struct bpf_map *map;
	int status;

	if (argc < 6)
		errx(2, "usage: ringbuf OBJECT MIB memory|file OUTPUT COMMAND...");
	output = fopen(argv[4], "we");
	if (!output)
		err(1, "%s", argv[4]);
	object = bpf_object__open(argv[1]);
	map = object ? bpf_object__find_map_by_name(object, "ring") : NULL;
	if (!map || bpf_map__set_max_entries(map, (__u32)atoi(argv[2]) << 20) ||
	    bpf_object__load(object))
		err(1, "cannot load %s", argv[1]);
	ring = ring_buffer__new(bpf_map__fd(map), take, NULL, NULL);
	if (!ring)
		err(1, "cannot map the ring buffer");

	attach(object, links);
	status = run(argv + 5, ring, !strcmp(argv[3], "file"));
	for (size_t i = 0; i < PROBES; i++)
		bpf_link__destroy(links[i]);
	consume(ring);
	flush();
	print_losses(object);
	return status != 0;
}
