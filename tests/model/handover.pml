/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How packets pass from a stream's writer to the consumer or to a snapshot, for
 * spin. See docs/design.md. Each inline has the name of the function it models.
 *
 * The verifier takes its settings from the environment, so that one build serves
 * all. With "flight" set, the reader is a snapshot; each "no_" leaves out a safeguard.
 */
#define SUBBUFS		2
#define PACKETS		4	/* so that each sub-buffer is used again */
#define POLLS		2	/* so that one may follow a wake-up */

#define CONSUMED	0	/* relay's subbufs_consumed */
#define WAITING		1	/* odd while the consumer is on the wait queue */
#define PRODUCED	2	/* relay's subbufs_produced */
#define SEQ		3	/* the stream's seq */
#define HEADER(seq)	(4 + (seq - 1) % SUBBUFS * 2)
#define EVENTS(seq)	(HEADER(seq) + 1)
#define WORDS		(4 + SUBBUFS * 2)
#define owner(word)	((word) <= WAITING -> READER : WRITER)

#include "memory.pml"

/* A packet's events are stored once, and its header twice: begun and sealed. */
#define lap(seq)		((seq - 1) / SUBBUFS + 1)
#define header_copied(seq)	(copied[HEADER(seq)] == 2 * lap(seq))
#define events_copied(seq)	(copied[EVENTS(seq)] == lap(seq))

#define setting(name)	c_code { now.name = getenv(#name) != NULL; }
#define unless_left_out(left_out, safeguard)				\
	if								\
	:: left_out							\
	:: else -> safeguard						\
	fi

bool flight;
bool no_begin_packet, no_close, no_relay_switch, no_subbuf_start;
bool no_produced, no_read_oldest, no_poll, no_overwritten, no_check_header, no_check_events;

bool open, has_events;	/* the writer's newest packet */
bool woken;
bool called;		/* an IPI waits for the writer */
byte newest;		/* its answer */
bool newest_has_events;

inline ltt_stream_begin_packet()
{
	store(SEQ);
	unless_left_out(no_begin_packet, smp_wmb(WRITER));
	store(HEADER(stored[SEQ]));
	open = true;
	has_events = false
}

inline ltt_stream_open()
{
	/* Relay first asks subbuf_start() at the close. A load that early is a stale one here. */
	if
	:: flight
	:: else ->
		load(CONSUMED, value);
		unless_left_out(no_subbuf_start, refused = stored[PRODUCED] - value >= SUBBUFS)
	fi;
	if
	:: refused -> refused = false		/* the event is lost */
	:: else -> ltt_stream_begin_packet()
	fi
}

inline ltt_wake()
{
	load(WAITING, value);
	woken = woken || value % 2
}

inline relay_switch_subbuf()
{
	store(PRODUCED);
	unless_left_out(no_relay_switch, smp_mb(WRITER))
}

inline ltt_stream_close()
{
	store(HEADER(stored[SEQ]));
	open = false;
	unless_left_out(no_close, smp_wmb(WRITER));
	relay_switch_subbuf();
	if
	:: flight
	:: else -> ltt_wake()
	fi
}

/* The end of an IPI is a release, and the caller's wait for it an acquire. */
inline peek_newest()
{
	newest = stored[SEQ];
	newest_has_events = has_events;
	smp_wmb(WRITER);
	called = false
}

/* It may fall silent at any point, so no later packet makes up for a missed wake-up. */
proctype writer()
{
	byte value;
	bool refused;

	ltt_stream_begin_packet();
	do
	:: !open && stored[SEQ] < PACKETS -> ltt_stream_open(); value = 0
	:: open && !has_events -> store(EVENTS(stored[SEQ])); has_events = true
	:: open && has_events -> ltt_stream_close(); value = 0
	:: called -> peek_newest()
	:: break
	od
}

inline produced()
{
	load(PRODUCED, count);
	unless_left_out(no_produced, smp_rmb(READER))
}

inline read_oldest()
{
	seq = stored[CONSUMED] + 1;
	copy(HEADER(seq));
	!copying[HEADER(seq)];		/* it has the size */
	copy(EVENTS(seq));
	unless_left_out(no_read_oldest, smp_mb(READER));
	store(CONSUMED);

	loads_pending[READER] == 0;
	assert(header_copied(seq) && events_copied(seq))
}

inline control_poll()
{
	woken = false;
	store(WAITING);
	unless_left_out(no_poll, smp_mb(READER));
	produced();
	if
	:: count != stored[CONSUMED]
	:: else ->
		if
		:: woken
		:: timeout ->		/* nothing else can happen any more */
			assert(stored[PRODUCED] == stored[CONSUMED]);
			goto done
		fi
	fi;
	store(WAITING)
}

proctype consumer()
{
	byte count, seq;

	do
	:: produced();
	   if
	   :: count != stored[CONSUMED] -> read_oldest()
	   :: else ->
		if
		:: stored[WAITING] < 2 * POLLS -> control_poll()
		:: else -> break
		fi
	   fi
	od;
done:	skip
}

inline overwritten()
{
	unless_left_out(no_overwritten, smp_rmb(READER));
	load(SEQ, count);
	if
	:: count >= seq + SUBBUFS -> goto done
	:: else
	fi
}

inline read_flight_newest()
{
	called = true;
	if
	:: !called
	:: timeout -> goto done
	fi;
	smp_rmb(READER);
	seq = newest;
	if
	:: newest_has_events ->
		copy(EVENTS(seq));
		unless_left_out(no_check_events, overwritten());
		loads_pending[READER] == 0;
		assert(events_copied(seq))
	:: else
	fi
}

inline read_flight()
{
	produced();
	if
	:: seq > count -> goto done
	:: else
	fi;
	copy(HEADER(seq));
	unless_left_out(no_check_header, overwritten());
	loads_pending[READER] == 0;
	assert(header_copied(seq));	/* or the copy below has a wild size */

	copy(EVENTS(seq));
	unless_left_out(no_check_events, overwritten());
	loads_pending[READER] == 0;
	assert(events_copied(seq))
}

/* lttctl starts from the newest packet, but the device lets a caller ask for any. */
proctype snapshot()
{
	byte count, seq;

	if
	:: read_flight_newest()
	:: select(seq : 2 .. PACKETS + 1)
	fi;
	do
	:: seq > 1 -> seq--; read_flight()
	:: else -> break
	od;
done:	skip
}

init
{
	atomic {
		setting(flight);
		setting(no_begin_packet);
		setting(no_close);
		setting(no_relay_switch);
		setting(no_subbuf_start);
		setting(no_produced);
		setting(no_read_oldest);
		setting(no_poll);
		setting(no_overwritten);
		setting(no_check_header);
		setting(no_check_events);
		if
		:: flight -> run snapshot()
		:: else -> run consumer()
		fi;
		run writer()
	}
}
