// SPDX-License-Identifier: GPL-2.0
/* The critical path of a thread, as 'lttreport critical-path' finds it. */
import { column, summed, wholeLane } from "ltt/columns.js";
import { entryOf } from "ltt/rows.js";
import { common } from "ltt/trace.js";

/* As enum activity. */
const ACTIVITIES = ["running", "runnable", "blocked", "unknown"];

/**
 * A part of the path. Those of one @kind differ only in their times.
 *
 * @typedef {Period & {lane: number, row: number, kind: string}} Step
 */

/**
 * In order of time.
 *
 * @param {Trace} trace
 * @param {number} number of a lane, or 0
 */
export function pathOf({ lanes, sheets: { steps } }, number) {
	const [backs, ends, threads] = ["back", "end", "thread"].map(name => steps.numbers(name));
	const traits = ["thread", "activity", "call", "cause", "rival", "inferred"]
		.map(name => steps.numbers(name));
	const subject = lanes[number];
	/** @type {Step[]} */
	const path = [];

	if (!subject)
		return path;
	const begin = Math.max(subject.begin, subject.host.from);

	for (let row = subject.lastStep - 1; row >= 0 && ends[row] > begin;) {
		const before = backs[row] ? row - backs[row] : -1, later = path.at(-1);
		const from = Math.max(ends[before] ?? 0, begin);
		const kind = traits.map(values => values[row]).join();

		if (later?.kind === kind)
			later.from = from;
		else
			path.push({ from, to: ends[row], lane: threads[row], row, kind });
		row = before;
	}
	return path.reverse();
}

/**
 * The thread whose path is shown unless another is chosen, or 0.
 *
 * @param {Trace} trace
 */
export function usualSubject({ hosts, lanes }) {
	return hosts.find(host => lanes[host.subject]?.lastStep)?.subject ?? 0;
}

/**
 * Why the page has no path to show.
 *
 * @param {Trace} trace
 */
export function whyNoPath(trace) {
	if (trace.merged)
		return "A merged page has no critical path.";
	if (trace.hosts.every(host => host.lacks.includes("critical-path")))
		return "A critical path needs sched_waking and sched_wakeup, and the trace lacks them.";
	return "Select a thread and press c to see its critical path.";
}

/** @param {Scope} scope */
function stepRows({ trace, range, path }) {
	const { lanes, sheets: { steps } } = trace;

	return pathOf(trace, path || usualSubject(trace)).flatMap(step => {
		const { from, to } = common(step, range), lane = lanes[step.lane];
		const rival = steps.number("rival", step.row);
		const reason = rival < 0 ? "an idle CPU" :
			lanes[rival]?.name ?? steps.text("cause", step.row);

		return from >= to ? [] : [{
			step, begin_ns: from, time_ns: to - from, longest: to - from,
			tid: lane?.tid, comm: lane?.comm,
			state: ACTIVITIES[steps.number("activity", step.row)],
			call: steps.text("call", step.row),
			reason: reason && reason + (steps.number("inferred", step.row) ? " (inferred)" : ""),
		}];
	});
}

/**
 * @param {Scope} scope
 * @param {Row[]} rows
 * @param {Column[]} first
 * @returns {Table<Row>}
 */
function pathTable({ trace, path, whole }, rows, first) {
	const subject = trace.lanes[path || usualSubject(trace)];
	const total = rows.reduce((sum, row) => sum + row.time_ns, 0);

	return {
		columns: [
			...first, column("comm", "Name", "text"), column("tid", "TID", "id"),
			summed("time_ns", "Time", "duration"),
			column("share", "Share", "share", { value: row => row.time_ns / total }),
			column("state", "State", "text"), column("call", "In", "text"),
			column("reason", "Waiting for", "long"),
		],
		rows,
		empty: subject?.lastStep ? "The path has no part in this range." : whyNoPath(trace),
		note: subject?.lastStep ? `The path that decided when ${subject.name} ended${
			whole ? "" : ", cut to the range"}. Press c to draw it, or the selected thread's.` : "",
		place: row => trace.placeAt(row.step.lane, Math.floor(row.begin_ns + row.longest / 2)),
		holds: ({ step }, { lane, time }) =>
			step.lane === lane && time !== null && time >= step.from && time < step.to,
	};
}

/**
 * A wait leads to its longest step, and running to the whole thread.
 *
 * @param {Scope} scope
 * @returns {Table<Row>}
 */
function partTable(scope) {
	/** @type {Map<string, Row>} */
	const parts = new Map();

	for (const row of scope.once(stepRows)) {
		const part = entryOf(parts, row.step.kind, () => ({ ...row, time_ns: 0 }));

		part.time_ns += row.time_ns;
		if (row.longest > part.longest)
			Object.assign(part, row, { time_ns: part.time_ns });
	}
	const rows = Array.from(parts.values()).sort((a, b) => b.time_ns - a.time_ns);
	const table = pathTable(scope, rows, []);

	return {
		...table,
		place: row =>
			row.state === "running" ? wholeLane(row.step.lane) : table.place?.(row) ?? null,
		holds: (row, place) => row.step.lane === place.lane,
	};
}

/** @type {TableMaker[]} */
export const criticalTables = [
	{ id: "parts", title: "Where the time went", make: partTable },
	{
		id: "steps", title: "Step by step",
		make: scope => pathTable(scope, scope.once(stepRows),
			[column("begin_ns", "Start", "time")]),
	},
];
