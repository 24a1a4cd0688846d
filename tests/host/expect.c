// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "consumer.h"
#include "decode.h"
#include "expect.h"

#define FILES_MAX	256

/* As decoded, an event has ranges of one value. */
struct event {
	char *text;
	struct range time, lost;
};

struct events {
	struct event *at;
	u64 count;
};

static struct stream_file {
	u32 stream;
	bool snapshot;
	struct ltt_packet last;
	u64 gaps, counted, lost;
	struct range end, lost_at_end;
	struct events decoded;
} files[FILES_MAX];

static u32 nr_files;
static struct events expected[nr_cpu_ids + 1];

static struct events *expected_of(u32 stream)
{
	return &expected[min(stream, nr_cpu_ids)];
}

static void add(struct events *events, struct event event)
{
	if (!(events->count & (events->count - 1)))
		events->at = reallocarray(events->at, 2 * events->count + 1, sizeof(event));
	events->at[events->count++] = event;
}

static void forget(struct events *events)
{
	while (events->count)
		free(events->at[--events->count].text);
	free(events->at);
	events->at = NULL;
}

static bool within(u64 value, struct range range)
{
	return value >= range.least && value <= range.most;
}

void expect_event(u32 stream, char *text, struct range time, struct range lost)
{
	add(expected_of(stream), (struct event){ text, time, lost });
}

u64 expect_count(u32 stream)
{
	return expected_of(stream)->count;
}

u32 expect_file(u32 stream, bool snapshot)
{
	assert(nr_files < FILES_MAX);
	files[nr_files] = (struct stream_file){ stream, snapshot };
	return nr_files++;
}

void expect_packet(const char *directory, u32 number, struct ltt_packet *packet, u64 pauses)
{
	struct stream_file *file = &files[number];
	const struct ltt_packet *last = &file->last;

	if (packet->stream_instance_id != file->stream)
		errx(1, "file %u: a packet of stream %u", number, packet->stream_instance_id);
	if (!last->magic)
		file->lost = packet->events_discarded;
	else if (packet->timestamp_begin < last->timestamp_end)
		errx(1, "file %u: packet %llu begins too early", number, packet->packet_seq_num);
	else if (packet->events_discarded == last->events_discarded)
		file->gaps += packet->timestamp_begin > last->timestamp_end;
	if (file->gaps > pauses)
		errx(1, "file %u: time is missing before packet %llu", number,
		     packet->packet_seq_num);
	file->counted += packet->event_count;
	file->last = *packet;

	/* Or the library would join the files of one CPU. */
	packet->stream_instance_id = number;
	if (directory)
		consumer_save_packet(directory, packet);
}

void expect_end(u32 number, struct range events, struct range lost)
{
	files[number].end = events;
	files[number].lost_at_end = lost;
}

static void take_event(uint32_t number, uint64_t time, const char *text)
{
	struct stream_file *file = &files[number];

	add(&file->decoded,
	    (struct event){ strdup(text), { time, time }, { file->lost, file->lost } });
}

static void take_loss(uint32_t number, uint64_t count)
{
	files[number].lost += count;
}

/* How many of @count events agree, from the first. */
static u64 agreeing(const struct event *found, const struct event *wanted, u64 count)
{
	u64 i = 0;

	while (i < count && !strcmp(found[i].text, wanted[i].text) &&
	       within(found[i].time.least, wanted[i].time) &&
	       within(found[i].lost.least, wanted[i].lost))
		i++;
	return i;
}

static void show(const char *title, const struct event *event)
{
	warnx("%s at %llu..%llu, after %llu..%llu losses: %.400s", title, event->time.least,
	      event->time.most, event->lost.least, event->lost.most, event->text);
}

static void compare(const struct stream_file *file, u32 number)
{
	const struct event *found = file->decoded.at, *wanted = NULL;
	u64 count = file->decoded.count, best = 0;

	if (count != file->counted || count > file->end.most ||
	    (!file->snapshot && count != file->end.most))
		errx(1, "file %u: of %llu events written, its packets count %llu and hold %llu",
		     number, file->end.most, file->counted, count);
	if (!within(file->lost, file->lost_at_end))
		errx(1, "file %u: %llu..%llu events were lost, and it tells of %llu", number,
		     file->lost_at_end.least, file->lost_at_end.most, file->lost);
	if (!count)
		return;

	/* A snapshot is taken while events come, so it may end at one of several. */
	for (u64 end = max(file->end.least, count); end <= file->end.most; end++) {
		const struct event *first = expected_of(file->stream)->at + end - count;
		u64 good = agreeing(found, first, count);

		if (good >= best) {
			best = good;
			wanted = first;
		}
	}
	if (best == count)
		return;
	show("wanted", &wanted[best]);
	show(" found", &found[best]);
	errx(1, "file %u: event %llu differs", number, best);
}

void expect_finish(const char *directory)
{
	if (directory)
		decode(directory, &(struct decoder){ take_event, take_loss });
	for (u32 i = 0; i < nr_files; i++) {
		if (directory)
			compare(&files[i], i);
		forget(&files[i].decoded);
	}
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		forget(&expected[i]);
	nr_files = 0;
}
