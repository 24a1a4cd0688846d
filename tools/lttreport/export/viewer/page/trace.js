// SPDX-License-Identifier: GPL-2.0
/* All that the page knows of the trace. */
import { Calls } from "ltt/calls.js";
import { commandLine } from "ltt/format.js";
import { IDLE, Lane, MIXED, RUNNABLE, STATES, UNKNOWN, UNKNOWN_ON_CPU } from "ltt/lane.js";
import { entryOf, firstWhere, rowsWhere } from "ltt/rows.js";
import { Wakes } from "ltt/wakes.js";

/**
 * Makes room in each lane for its spans. Returns a function that adds one.
 *
 * @param {Lane[]} lanes
 * @param {Numbers[]} columns with the lane of each span to come
 */
function prepare(lanes, columns) {
	const filled = new Uint32Array(lanes.length);

	for (const column of columns) {
		for (let row = 0; row < column.length; row++)
			filled[column[row]]++;
	}
	lanes.forEach((lane, number) => lane.reserve(filled[number]));
	filled.fill(0);

	/** @type {(number: number, length: number, state: number, other: number) => void} */
	return (number, length, state, other) => {
		const lane = lanes[number], span = filled[number]++;

		lane.edges[span + 1] = lane.edges[span] + length;
		lane.states[span] = state;
		lane.others[span] = other;
	};
}

/**
 * @param {Lane[]} lanes
 * @param {Sheet} sheet
 */
function loadSpans(lanes, sheet) {
	const [threads, cpus, states, lengths] =
		["thread", "cpu", "state", "length"].map(name => sheet.numbers(name));
	const add = prepare(lanes, [threads, cpus]);

	for (let row = 0; row < sheet.rows; row++) {
		const thread = threads[row], cpu = cpus[row], state = states[row];

		if (cpu)
			add(cpu, lengths[row], state, thread);
		if (thread)
			add(thread, lengths[row], cpu && state === UNKNOWN ? UNKNOWN_ON_CPU : state, cpu);
		if (cpu && thread)
			lanes[thread].ran = true;
	}
}

/**
 * @param {Lane[]} lanes
 * @param {Sheet} sheet
 */
function loadSegments(lanes, sheet) {
	const [numbers, states, lengths] = ["lane", "state", "length"].map(name => sheet.numbers(name));
	const add = prepare(lanes, [numbers]), shares = STATES.map(name => sheet.numbers(name));

	for (let row = 0; row < sheet.rows; row++) {
		add(numbers[row], lengths[row], states[row] < 0 ? MIXED : states[row], row);
		if (states[row] < RUNNABLE)
			lanes[numbers[row]].ran = true;
	}
	lanes.forEach(lane => Object.assign(lane, { shares }));
}

/**
 * For each host its CPUs, then its threads by birth, with the kernel's last.
 *
 * @param {Lane} a
 * @param {Lane} b
 */
function byPlace(a, b) {
	return a.hostNumber - b.hostNumber || Number(b.isCpu) - Number(a.isCpu) || a.cpu - b.cpu ||
		a.kernel - b.kernel || a.process - b.process || a.serial - b.serial;
}

export class Trace {
	/** @param {{sheets: Record<string, Sheet>, facts: Facts}} pack */
	constructor({ sheets, facts }) {
		const { summary } = facts;

		this.sheets = sheets;
		this.facts = facts;
		this.summary = summary;
		this.hosts = summary.hosts;
		this.merged = summary.merged;
		/** @type {Period} */
		this.period = { from: summary.begin_ns, to: summary.end_ns };

		/** @type {Lane[]} by number, so with a hole at 0 */
		this.lanes = [];
		for (let row = 0; row < sheets.lanes.rows; row++)
			this.lanes[row + 1] = new Lane(sheets.lanes, row, summary);
		if (this.merged)
			loadSegments(this.lanes, sheets.segments);
		else
			loadSpans(this.lanes, sheets.spans);
		this.ordered = this.lanes.slice(1).sort(byPlace);
		this.threads = this.ordered.filter(lane => !lane.isCpu);
		this.cpus = this.ordered.filter(lane => lane.isCpu);
		this.calls = new Calls(sheets.calls, sheets.lanes.rows + 1);
		this.wakes = new Wakes(sheets.wakes, this.lanes);

		this.gaps = Array.from({ length: sheets.gaps.rows }, (_, row) => ({
			lane: this.lanes[sheets.gaps.number("cpu", row)],
			from: sheets.gaps.number("begin", row),
			to: sheets.gaps.number("end", row),
			lost: sheets.gaps.number("lost", row),
		}));
		this.processes = new Map(facts.procs.processes.map(row => [row.id, row]));
		/** @type {Map<Lane, Uint32Array>} for a CPU, the first span of each turn */
		this.turns = new Map();
		/** @type {Map<string, Lane[]>} */
		this.byId = new Map();
		for (const lane of this.threads) {
			for (const id of new Set([lane.tid, lane.firstTid]))
				entryOf(this.byId, `${id} ${lane.host.name}`, () => []).push(lane);
		}
	}

	/**
	 * The row of 'procs' for a thread's process, if there is one.
	 *
	 * @param {Lane} lane
	 */
	processOf(lane) {
		if (lane.isCpu || lane.host.lacks.includes("procs"))
			return undefined;
		return this.processes.get(lane.host.first_process + lane.process);
	}

	/** @param {Lane} lane */
	commandOf(lane) {
		return commandLine(this.processOf(lane)?.argv ?? []);
	}

	/**
	 * The number of the lane that had an id at @time, or last before that; or 0.
	 *
	 * @param {string} host
	 * @param {number} tid
	 * @param {number} time
	 */
	findThread(host, tid, time) {
		const holders = this.byId.get(`${tid} ${host}`) ?? [];
		const born = holders.filter(lane => lane.begin <= time).sort((a, b) => b.begin - a.begin);

		return (born[0] ?? holders[0])?.number ?? 0;
	}

	/**
	 * A moment in a lane, with the call that is under way then.
	 *
	 * @param {number} lane
	 * @param {number} time
	 * @returns {Place?}
	 */
	placeAt(lane, time) {
		return lane ? { lane, time, call: this.calls.at(lane, time) } : null;
	}

	/**
	 * The call, the span or the life that a place stands for.
	 *
	 * @param {Place} place
	 * @returns {Period}
	 */
	periodOf({ lane: number, time, call }) {
		const lane = this.lanes[number];

		if (call >= 0)
			return this.calls.period(call);
		if (time === null)
			return common({ from: lane.begin, to: lane.end }, lane.host);
		const span = lane.spanAt(time);

		return span < 0 ? { from: time, to: time } :
			{ from: lane.edges[span], to: lane.edges[span + 1] };
	}

	/**
	 * The lane of the CPU's thread, or of the thread's CPU, in a span; or 0.
	 *
	 * @param {Lane} lane
	 * @param {number} span
	 */
	otherOf(lane, span) {
		return this.merged || span < 0 ? 0 : lane.others[span];
	}

	/**
	 * The spans around one of a CPU's in which it ran the same thread. @end is past the last.
	 *
	 * @param {Lane} lane
	 * @param {number} span
	 */
	turnOf(lane, span) {
		const { others } = lane, labels = this.sheets.segments.numbers("label");
		const whose = (/** @type {number} */ i) => this.merged ? labels[others[i]] : others[i];
		const turns = entryOf(this.turns, lane,
			() => rowsWhere(others.length, i => !i || whose(i) !== whose(i - 1)).slice());
		const next = firstWhere(turns.length, i => turns[i] > span);

		return { first: turns[next - 1], end: turns[next] ?? others.length };
	}

	/**
	 * Whom a CPU ran in a span, or "".
	 *
	 * @param {Lane} lane
	 * @param {number} span
	 */
	occupant(lane, span) {
		if (this.merged)
			return this.sheets.segments.text("label", lane.others[span]) ?? "";
		const thread = this.lanes[lane.others[span]];

		return thread && lane.states[span] !== IDLE ? `${thread.comm} ${thread.tid}` : "";
	}

	/**
	 * The command line that gives a report, or another page, for a period of this one.
	 *
	 * @param {string} command
	 * @param {Period} period
	 * @param {string[]} filter
	 */
	command(command, { from, to }, filter = this.summary.filter) {
		return `lttreport ${command} ${commandLine([
			...filter,
			...from > 0 ? [`--begin=${Math.floor(from)}ns`] : [],
			...to < this.summary.duration_ns ? [`--end=${Math.ceil(to)}ns`] : [],
			...this.summary.directories,
		])}`;
	}
}

/**
 * What two periods share. If that is nothing, it ends before it begins.
 *
 * @param {Period} a
 * @param {Period} b
 * @returns {Period}
 */
export function common(a, b) {
	return { from: Math.max(a.from, b.from), to: Math.min(a.to, b.to) };
}

/**
 * Whether something of a host's, from @begin to @end, counts for a range.
 *
 * @param {Host} host
 * @param {Period} range
 * @param {number} begin
 * @param {number} end
 */
export function counts(host, range, begin, end) {
	const from = Math.max(host.from, range.from), to = Math.min(host.to, range.to);

	return from <= to && end >= from && begin <= to;
}
