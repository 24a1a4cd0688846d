// SPDX-License-Identifier: GPL-2.0
#include "samples.h"
#include "symbols/resolver.h"

enum { SAMPLE_CPU = 1, SAMPLE_PID, SAMPLE_TID, SAMPLE_CALLSTACK, SAMPLE_MODE, SAMPLE_CLOCK };
enum { MODE_KERNEL = 1, MODE_USER };
enum { CALLSTACK_FRAME = 2 };
enum { FRAME_FUNCTION = 2, FRAME_MAPPING, FRAME_ADDRESS };
enum { MAPPING_BUILD_ID = 2, MAPPING_PATH = 7 };

struct samples {
	struct sequence *sequence;
	struct resolver *resolver;
	GPtrArray *frames;
	GHashTable *callstacks;		/* ids, by the GBytes of their frames */
};

/* Perfetto joins the parts of a path, with a slash before each. */
static u64 mapping_id(struct sequence *sequence, const char *object)
{
	GString *mapping;
	u64 id;

	if (!sequence_intern(sequence, INTERNED_MAPPINGS, object, &id))
		return id;
	mapping = g_string_new(NULL);
	protobuf_number(mapping, INTERNED_ID, id);
	protobuf_number(mapping, MAPPING_BUILD_ID,
			sequence_string(sequence, INTERNED_BUILD_IDS, ""));
	protobuf_number(mapping, MAPPING_PATH,
			sequence_string(sequence, INTERNED_MAPPING_PATHS,
					object + (*object == '/')));
	protobuf_message(sequence->interned, INTERNED_MAPPINGS, mapping);
	return id;
}

static u64 frame_id(struct sequence *sequence, const struct site *site)
{
	GString *frame;
	u64 id;

	if (!sequence_intern(sequence, INTERNED_FRAMES, site, &id))
		return id;
	frame = g_string_new(NULL);
	protobuf_number(frame, INTERNED_ID, id);
	protobuf_number(frame, FRAME_FUNCTION,
			sequence_string(sequence, INTERNED_FUNCTION_NAMES,
					g_intern_string(site_label(site))));
	protobuf_number(frame, FRAME_MAPPING, mapping_id(sequence, site->object ?: "[unknown]"));
	protobuf_number(frame, FRAME_ADDRESS, site->binary ? site->address : 0);
	protobuf_message(sequence->interned, INTERNED_FRAMES, frame);
	return id;
}

static u64 callstack_id(struct samples *samples)
{
	const GPtrArray *frames = samples->frames;
	GBytes *key = g_bytes_new(frames->pdata, frames->len * sizeof(void *));
	GString *callstack;
	u64 id;

	if (!protobuf_intern(samples->callstacks, key, &id)) {
		g_bytes_unref(key);
		return id;
	}
	callstack = g_string_new(NULL);
	protobuf_number(callstack, INTERNED_ID, id);
	for (unsigned int i = frames->len; i--;)
		protobuf_number(callstack, CALLSTACK_FRAME,
				frame_id(samples->sequence, frames->pdata[i]));
	protobuf_message(samples->sequence->interned, INTERNED_CALLSTACKS, callstack);
	return id;
}

static void put_ids(GString *out, struct ids *ids, const struct thread *thread,
		    const struct event *event)
{
	int pid = 0, tid = 0;

	if (thread) {
		tid = ids_tid(ids, thread);
		pid = ids_pid(ids, thread);
	} else if (event_int(event, F_tid)) {
		tid = ids_cpu_tid(ids, event->cpu);
		pid = ids_cpus_pid(ids);
	}
	protobuf_number(out, SAMPLE_PID, pid);
	protobuf_number(out, SAMPLE_TID, tid);
}

static void on_event(void *data, struct thread *current, const struct event *event)
{
	struct samples *samples = data;
	const struct host *host = samples->sequence->host;
	const struct thread *thread;
	const struct site *innermost;
	GString *out;
	int tid;

	if (event->type != EV_stack_sample || !current ||
	    !host_overlaps(host, event->time, event->time))
		return;
	/* The event of an NMI is written a little later, perhaps after a switch. */
	tid = event_int(event, F_tid);
	thread = tid ? thread_find(host->model, tid) : NULL;
	if (thread ? !host_selects(host, thread) : options_narrow(host->options))
		return;

	out = sequence_begin(samples->sequence, PACKET_PERF_SAMPLE, event->time);
	protobuf_number(out, SAMPLE_CPU, event->cpu);
	put_ids(out, samples->sequence->ids, thread, event);
	/* Perfetto expects the reading of the counter that drives the sampling. */
	protobuf_number(out, SAMPLE_CLOCK, event->time - host->model->from);
	resolver_unwind(samples->resolver, event, samples->frames);
	if (samples->frames->len) {
		innermost = samples->frames->pdata[0];
		protobuf_number(out, SAMPLE_CALLSTACK, callstack_id(samples));
		protobuf_number(out, SAMPLE_MODE, innermost->kernel ? MODE_KERNEL : MODE_USER);
	}
	sequence_end(samples->sequence);
}

void samples_watch(struct sequence *sequence)
{
	static const struct observer observer = { .event = on_event };
	struct samples *samples;

	if (!sequence->host->trace->has[EV_stack_sample])
		return;
	samples = g_new(struct samples, 1);
	*samples = (struct samples){
		.sequence = sequence,
		.resolver = resolver_new(sequence->host),
		.frames = g_ptr_array_new(),
		.callstacks = g_hash_table_new(g_bytes_hash, g_bytes_equal),
	};
	model_watch(sequence->host->model, &observer, samples);
}
