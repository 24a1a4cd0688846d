/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The memory of two CPUs that reorder as much as Linux allows.
 *
 * Each word is a counter that one CPU raises and the other loads, so three
 * numbers describe it. Accesses to different words pass each other thus:
 *
 *	a store passes a store		stores reach memory in any order
 *	a load passes a store or load	it may give any value that is not older
 *					than the CPU's last read barrier
 *	a store passes a load		a copy's loads are made at any later time
 *
 * The program waits for the value of a load(), as it branches on each. That is
 * a control dependency: it holds back later stores, and not later loads.
 *
 * The includer defines WORDS, and owner(word) as WRITER or READER.
 */
#define WRITER	0
#define READER	1

byte stored[WORDS];	/* what its owner has stored */
byte visible[WORDS];	/* what has reached memory */
byte seen[WORDS];	/* the oldest that the other CPU may still load */

bool copying[WORDS];	/* the reader's copy has yet to load it */
byte copied[WORDS];

byte stores_pending[2], loads_pending[2];
hidden byte w;

inline store(word)
{
	d_step { stored[word]++; stores_pending[owner(word)]++ }
}

inline load(word, value)
{
	atomic {
		do
		:: seen[word] < visible[word] -> seen[word]++
		:: break
		od;
		value = seen[word]
	}
}

inline copy(word)
{
	d_step { copying[word] = true; loads_pending[READER]++ }
}

inline smp_wmb(cpu)
{
	stores_pending[cpu] == 0
}

inline smp_rmb(cpu)
{
	d_step {
		loads_pending[cpu] == 0;
		for (w : 0 .. WORDS - 1) {
			seen[w] = (owner(w) == cpu -> seen[w] : visible[w])
		}
		skip
	}
}

inline smp_mb(cpu)
{
	atomic { smp_wmb(cpu); smp_rmb(cpu) }
}

active [WORDS] proctype memory()
{
end:	do
	:: d_step {
		visible[_pid] < stored[_pid];
		visible[_pid]++;
		stores_pending[owner(_pid)]--
	   }
	:: atomic {
		copying[_pid];
		load(_pid, copied[_pid]);
		copying[_pid] = false;
		loads_pending[READER]--
	   }
	od
}
