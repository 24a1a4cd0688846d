// SPDX-License-Identifier: GPL-2.0
/* The stalls of event loops in a range, by the rules of report/loops.c. */
import { RETURNED } from "ltt/calls.js";
import { BLOCKED, onCpu, RUNNABLE, UNKNOWN } from "ltt/lane.js";
import { common } from "ltt/trace.js";

const POLLS_OF_A_LOOP = 10, SHORTEST = 1e6;
const WORK = 0, POLL = 1, EPOLL = 2, LEAVE = 3;

/** @param {string?} name */
function roleOf(name) {
	if (/^epoll_.*wait/.test(name ?? ""))
		return EPOLL;
	if (/^poll$|^ppoll|select/.test(name ?? ""))
		return POLL;
	return /^execve/.test(name ?? "") ? LEAVE : WORK;
}

/**
 * The row for a stretch between two waits; or none if it is short, or has a gap.
 *
 * @param {Trace} trace
 * @param {Lane} lane
 * @param {Period} stretch
 * @param {Uint32Array} within its calls
 * @param {boolean} ongoing
 * @returns {Row[]}
 */
function stretchRows({ calls }, lane, stretch, within, ongoing) {
	const { from, to } = stretch, totals = to - from > SHORTEST && lane.totals(stretch);
	const took = (/** @type {number} */ call) => Math.min(calls.end[call], to) - calls.begin(call);

	if (!totals || totals[UNKNOWN])
		return [];
	const slowest = within.reduce((best, call) =>
		calls.name(call) && took(call) > (best < 0 ? 0 : took(best)) ? call : best, -1);

	return [{
		host: lane.host.name, begin_ns: from, tid: lane.tid, comm: lane.comm,
		elapsed_ns: to - from, ongoing, on_cpu_ns: onCpu(totals),
		user_ns: lane.host.lacks.includes("user") ? null : totals[0],
		runnable_ns: totals[RUNNABLE], blocked_ns: totals[BLOCKED],
		...slowest < 0 ? {} : {
			slowest_call: calls.name(slowest), slowest_call_ns: took(slowest),
			path: calls.end[slowest] > to ? null : calls.sheet.text("file", slowest),
		},
	}];
}

/**
 * @param {Trace} trace
 * @param {Lane} lane
 * @param {Period} range
 * @param {number[]} roles by the id of a call's name
 */
function stallsOf(trace, lane, { from, to }, roles) {
	const { calls } = trace, own = calls.byLane[lane.number];
	/** @type {Row[]} */
	const rows = [];
	let polls = 0, wait = -1, i = calls.firstFrom(own, from);
	/** @type {(end: number, ongoing: boolean) => void} */
	const finish = (end, ongoing) => {
		const stretch = { from: calls.end[own[wait]], to: end };

		for (const row of stretchRows(trace, lane, stretch, own.subarray(wait + 1, i), ongoing))
			rows.push({ ...row, comm: calls.sheet.text("comm", own[wait]) });
		wait = -1;
	};

	for (; i < own.length && calls.begin(own[i]) <= to; i++) {
		const call = own[i], role = roles[calls.names.ids[call]];
		const returned = calls.outcome[call] === RETURNED && calls.end[call] <= to;

		if (role === LEAVE && wait >= 0 && returned && !calls.sheet.text("error", call))
			[wait, polls] = [-1, 0];
		if (role === WORK || role === LEAVE)
			continue;
		if (wait >= 0)
			finish(calls.begin(call), false);
		if (returned && (role === EPOLL || ++polls >= POLLS_OF_A_LOOP))
			wait = i;
	}
	if (wait >= 0 && lane.end >= to)
		finish(to, true);
	return rows;
}

/** @param {Scope} scope */
export function findLoops({ trace, range }) {
	const roles = trace.calls.names.words.map(roleOf);

	return trace.threads
		.filter(({ host }) => !host.lacks.includes("loops") && !host.lacks.includes("stalls"))
		.flatMap(lane => stallsOf(trace, lane,
			common(range, { from: lane.host.from, to: lane.host.ending }), roles))
		.sort((a, b) => b.elapsed_ns - a.elapsed_ns || a.begin_ns - b.begin_ns);
}
