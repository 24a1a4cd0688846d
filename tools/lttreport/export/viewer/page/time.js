// SPDX-License-Identifier: GPL-2.0
/* The tables of 'lttreport time'. */
import { column, hostColumn, summed, wholeLane } from "ltt/columns.js";
import { counted } from "ltt/format.js";
import { BLOCKED, byState, IDLE, onCpu, RUNNABLE, SLOTS, stateName, STATES } from "ltt/lane.js";
import { entryOf } from "ltt/rows.js";
import { common, counts } from "ltt/trace.js";

/**
 * @param {Host} host
 * @param {Float64Array} totals
 * @returns {Row}
 */
function timesOf(host, totals) {
	const times = byState(totals).map((time, state) =>
		[`${STATES[state]}_ns`, host.lacks.includes(STATES[state]) ? null : time]);

	return { host: host.name, on_cpu_ns: onCpu(totals), ...Object.fromEntries(times) };
}

/** @param {number[]} without */
function stateColumns(without) {
	return STATES.flatMap((name, state) =>
		without.includes(state) ? [] : [summed(`${name}_ns`, stateName(state), "duration")]);
}

/**
 * Sums parts of threads' lives into rows. Each row has its threads as "lanes".
 *
 * @param {Scope} scope
 * @param {{lane: Lane, key: number, period: Period, row: Row}[]} parts
 * @returns {Row[]}
 */
function gather({ range }, parts) {
	/** @type {Map<string, {row: Row, lanes: Lane[], totals: Float64Array}>} */
	const groups = new Map();

	for (const { lane, key, period, row } of parts) {
		const { from, to } = common(range, period);

		if (!lane.selected || !counts(lane.host, range, lane.begin, lane.end))
			continue;
		const group = entryOf(groups, `${lane.hostNumber} ${key}`,
			() => ({ row, lanes: /** @type {Lane[]} */ ([]), totals: new Float64Array(SLOTS) }));

		if (group.lanes.at(-1) !== lane)
			group.lanes.push(lane);
		if (from < to)
			lane.sum(from, to, group.totals);
	}
	return Array.from(groups.values(), ({ row, lanes, totals }) =>
		/** @type {Row} */ ({
			...row, lanes, threads: lanes.length, ...timesOf(lanes[0].host, totals),
		})).sort((a, b) => b.on_cpu_ns - a.on_cpu_ns);
}

/** @param {Scope} scope */
function sumThreads(scope) {
	return gather(scope, scope.trace.threads.map(lane => ({
		lane, key: lane.number, period: lane.host,
		row: { tid: lane.tid, pid: lane.pid, comm: lane.comm },
	})));
}

/** @param {Scope} scope */
function sumProcesses(scope) {
	return gather(scope, scope.trace.threads.map(lane => ({
		lane, key: lane.process, period: lane.host,
		row: { pid: lane.pid, comm: lane.processComm },
	})));
}

/** @param {Scope} scope */
function sumCgroups(scope) {
	const { lanes, sheets: { stays } } = scope.trace;
	let end = 0;

	return gather(scope, Array.from(stays.numbers("thread"), (number, row) => {
		const lane = lanes[number], id = stays.number("cgroup", row);
		const from = row && stays.number("thread", row - 1) === number ? end : lane.firstSpan;

		end = from + stays.number("length", row);
		return {
			lane, key: id, period: { from, to: end }, row: { id, path: stays.text("path", row) },
		};
	}));
}

/**
 * The rows that the command has printed, for a merged page.
 *
 * @param {Trace} trace
 * @param {string} table
 * @returns {Row[]}
 */
function printed(trace, table) {
	return trace.facts.time[table].map(row => {
		const lane = trace.lanes[trace.findThread(row.host, row.tid ?? row.pid,
			row.begin_ns ?? trace.period.to)];

		return { ...row, lanes: lane ? [lane] : [] };
	});
}

/**
 * @param {string} id
 * @param {string} title
 * @param {(scope: Scope) => Row[]} sum
 * @param {Column[]} columns
 * @returns {TableMaker}
 */
function threadTable(id, title, sum, columns) {
	/** @type {(row: Row) => Lane[]} */
	const lanesOf = row => row.lanes;

	return { id, title, make(scope) {
		const { trace } = scope, all = trace.merged ? printed(trace, id) : sum(scope);
		const rows = scope.idle || trace.summary.narrowed ? all :
			all.filter(row => row.on_cpu_ns || lanesOf(row).some(lane => lane.ran));

		return {
			columns: [
				...hostColumn(trace), ...columns, summed("on_cpu_ns", "on CPU", "duration"),
				...stateColumns([IDLE]),
			],
			rows,
			empty: "No thread ran in this range.",
			note: rows.length === all.length ? "" :
				`${counted(all.length - rows.length, "more row")} never ran; press i to show them.`,
			command: "time",
			whole: trace.merged,
			place: row =>
				wholeLane((lanesOf(row).find(lane => lane.ran) ?? lanesOf(row)[0])?.number),
			holds: (row, place) => lanesOf(row).includes(trace.lanes[place.lane]),
			found: (row, search) => lanesOf(row).some(lane => search.found().lanes.has(lane)),
		};
	} };
}

/**
 * @param {Scope} scope
 * @returns {Table<Row>}
 */
function cpuTable({ trace, range }) {
	/** @param {Row} row */
	const laneOf = row =>
		trace.cpus.find(lane => lane.host.name === row.host && lane.cpu === row.cpu)?.number ?? 0;

	return {
		columns: [
			...hostColumn(trace), column("cpu", "CPU", "id"), ...stateColumns([RUNNABLE, BLOCKED]),
		],
		rows: trace.merged ? trace.facts.time.cpus :
			trace.cpus.filter(lane => counts(lane.host, range, lane.begin, lane.end))
				.map(lane => ({ cpu: lane.cpu, ...timesOf(lane.host, lane.totals(range)) })),
		empty: "No CPU was recorded in this range.",
		note: trace.summary.narrowed ? "A CPU's times are those of all its threads." : "",
		command: "time",
		whole: trace.merged,
		place: row => wholeLane(laneOf(row)),
		holds: (row, place) => laneOf(row) === place.lane,
	};
}

const PID = column("pid", "PID", "id"), COMM = column("comm", "Name", "text");
const THREADS = column("threads", "Threads", "count");

/** @type {TableMaker[]} */
export const timeTables = [
	threadTable("threads", "Threads", sumThreads, [COMM, column("tid", "TID", "id"), PID]),
	threadTable("processes", "Processes", sumProcesses, [COMM, PID, THREADS]),
	threadTable("cgroups", "Cgroups", sumCgroups,
		[column("path", "Path", "text"), column("id", "ID", "id"), THREADS]),
	{ id: "cpus", title: "CPUs", make: cpuTable },
];
