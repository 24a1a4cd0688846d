// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "batch.h"
#include "crew.h"

/* A CPU that does nothing but syscalls makes about a quarter of what a thread can write. */
#define CPUS_PER_THREAD	4
#define MAX_THREADS	32

/* For a packet's checksum and its entry in a seek table. */
#define INDEX_BYTES	64

int batch_init(struct batch *batch, const struct session *session, struct trace *trace)
{
	*batch = (struct batch){
		.session = session,
		.trace = trace,
		.maps = session_can_save(session) && !trace->compressed,
		.capacity = min_u64(DIV_ROUND_UP(session_cpus(session), CPUS_PER_THREAD),
				    MAX_THREADS),
	};
	batch->buffers = calloc(session_cpus(session), sizeof(*batch->buffers));
	batch->transfers = calloc(batch->capacity, sizeof(*batch->transfers));
	if (!batch->buffers || !batch->transfers)
		return fail("out of memory");
	/* Where the buffers are mapped, only the first page of each is ever touched. */
	for (size_t i = 0; i < batch->capacity; i++) {
		batch->transfers[i].packet = malloc(session->config.subbuf_size);
		if (!batch->transfers[i].packet)
			return fail("out of memory");
	}
	return 0;
}

void batch_free(struct batch *batch)
{
	for (u32 cpu = 0; batch->buffers && cpu < session_cpus(batch->session); cpu++)
		session_unmap(batch->session, batch->buffers[cpu]);
	for (size_t i = 0; batch->transfers && i < batch->capacity; i++)
		free(batch->transfers[i].packet);
	free(batch->buffers);
	free(batch->transfers);
	*batch = (struct batch){ };
}

/* If the buffer can be mapped, the events stay there, which saves a copy. */
static int fetch(struct batch *batch, struct transfer *transfer, u32 cpu)
{
	const struct session *session = batch->session;
	struct ltt_packet *packet = transfer->packet;
	const char **buffer = &batch->buffers[cpu];
	int found;

	transfer->events = packet + 1;
	if (!batch->maps)
		return session_read_into(session, packet, cpu, 0);
	found = session_peek(session, packet, cpu);
	if (found <= 0)
		return found;
	*buffer = *buffer ?: session_map(session, cpu);
	if (!*buffer) {
		batch->maps = false;
		return session_read_into(session, packet, cpu, 0);
	}
	transfer->events = *buffer + sizeof(*packet) + session->config.subbuf_size *
			   ((packet->packet_seq_num - 1) % session->config.nr_subbufs);
	return 1;
}

int batch_add(struct batch *batch, u32 cpu, const struct ltt_packet **header)
{
	struct transfer *transfer = &batch->transfers[batch->count];
	int found = fetch(batch, transfer, cpu);

	if (found <= 0)
		return found;
	*header = transfer->packet;
	batch->bytes += packet_bytes(transfer->packet) + INDEX_BYTES;
	batch->count++;
	return 1;
}

static void save(void *data, size_t index)
{
	const struct batch *batch = data;
	struct transfer *transfer = &batch->transfers[index];
	const int device = transfer->events == transfer->packet + 1 ? -1 :
		batch->session->device.fd;

	if (trace_save(batch->trace, transfer->packet, transfer->events, device))
		copy_string(transfer->error, last_error(), sizeof(transfer->error));
	else
		transfer->error[0] = '\0';
}

int batch_save(struct batch *batch)
{
	const size_t count = batch->count;

	crew_run(save, batch, count);
	batch->count = 0;
	batch->bytes = 0;
	for (size_t i = 0; i < count; i++)
		if (batch->transfers[i].error[0])
			return fail("%s", batch->transfers[i].error);
	return 0;
}
