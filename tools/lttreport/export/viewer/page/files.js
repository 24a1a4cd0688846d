// SPDX-License-Identifier: GPL-2.0
/* The tables of 'lttreport files'. Each path in a set also says who used it. */
import { byText, column, hostColumn, summed, wholeLane, whyEmpty } from "ltt/columns.js";
import { entryOf, firstWhere, groupRows } from "ltt/rows.js";

/* As in report/use.h and in uses.c. */
const SETS = ["read", "written", "removed", "attributes_changed", "not_found"];
const UNCOUNTED = 0, OPEN = 1, READ = 2;
const IN_NO_CALL = 0, IN_CHARGED_CALL = 2;

/**
 * What one process did with one file. @slowest and @first are rows of the sheet "uses".
 *
 * @typedef {{host: Host, lane: Lane | undefined, path: string, opens: number, reads: number,
 *	writes: number, read_bytes: number, written_bytes: number, errors: number,
 *	elapsed_ns: number, counted: boolean, slowest: number, longest: number,
 *	times: number[], first: number[]}} Usage
 */

/**
 * Returns a function that gives the call in which a use was made, or -1.
 *
 * @param {Trace} trace
 * @returns {(use: number) => number}
 */
function callFinder({ calls, lanes, sheets: { uses } }) {
	const byLane = groupRows(calls.lane, lanes.length);
	const [threads, inCall, before] =
		["thread", "in_call", "calls_before"].map(name => uses.numbers(name));

	return use => {
		const own = byLane[threads[use]];

		if (inCall[use] === IN_NO_CALL)
			return -1;
		return own[firstWhere(own.length, i => own[i] >= before[use])] ?? -1;
	};
}

/**
 * @param {Usage} usage
 * @param {number} kind
 * @param {number} bytes negative if it failed
 */
function countUse(usage, kind, bytes) {
	usage.counted = true;
	if (kind === OPEN) {
		usage.opens++;
	} else if (kind === READ) {
		usage.reads++;
		usage.read_bytes += Math.max(bytes, 0);
	} else {
		usage.writes++;
		usage.written_bytes += Math.max(bytes, 0);
	}
	usage.errors += Number(bytes < 0);
}

/** @param {Scope} scope */
function sumUses({ trace, range }) {
	const { calls, lanes, hosts, sheets: { uses } } = trace, callOf = callFinder(trace);
	const [times, host, threads, kinds, bytes, sets, inCall] =
		["time", "host", "thread", "kind", "bytes", "sets", "in_call"]
			.map(name => uses.numbers(name));
	const paths = uses.texts("path");
	/** @type {Map<number, Usage>} */
	const usages = new Map();
	/** @type {{call: number, usages: Usage[]}[]} by lane: a call is charged to two files at most */
	const charges = [];
	/** @param {{call: number, usages: Usage[]}} charge */
	const pay = charge => charge.usages.forEach(usage => {
		usage.elapsed_ns += calls.elapsed[charge.call];
	});

	for (let use = firstWhere(uses.rows, i => times[i] >= range.from);
		use < uses.rows && times[use] <= range.to; use++) {
		const lane = lanes[threads[use]], call = callOf(use);
		const key = ((lane ? lane.process + 1 : 0) * paths.words.length + paths.ids[use]) *
			hosts.length + host[use];
		const usage = entryOf(usages, key, () => ({
			host: hosts[host[use]], lane, path: String(paths.words[paths.ids[use]]),
			opens: 0, reads: 0, writes: 0, read_bytes: 0, written_bytes: 0, errors: 0,
			elapsed_ns: 0, counted: false, slowest: use, longest: -1,
			times: SETS.map(() => 0), first: SETS.map(() => 0),
		}));

		for (let set = 0; sets[use] >> set; set++) {
			if (sets[use] >> set & 1 && !usage.times[set]++)
				usage.first[set] = use;
		}
		if (kinds[use] === UNCOUNTED)
			continue;
		countUse(usage, kinds[use], bytes[use]);
		if (inCall[use] !== IN_CHARGED_CALL || call < 0)
			continue;
		if (calls.elapsed[call] > usage.longest)
			Object.assign(usage, { slowest: use, longest: calls.elapsed[call] });
		const charge = charges[lane.number];

		if (charge?.call === call) {
			charge.usages[Number(charge.usages[0] !== usage)] = usage;
			continue;
		}
		if (charge)
			pay(charge);
		charges[lane.number] = { call, usages: [usage] };
	}
	charges.forEach(pay);

	return {
		usages: Array.from(usages.values()),
		/** @type {(use: number) => Place?} */
		placeOf: use => threads[use] ?
			{ lane: threads[use], time: times[use], call: callOf(use) } : null,
	};
}

/**
 * What the traced kernel could not tell is null, as in the command's JSON.
 *
 * @param {Usage} usage
 * @returns {Row}
 */
function usageRow(usage) {
	const { host, lane, path } = usage, socket = path.startsWith("socket:[");
	const has = (/** @type {string} */ name) => !host.lacks.includes(name);
	const reads = has(socket ? "net_recv" : "fs_read"),
		writes = has(socket ? "net_send" : "fs_write");

	return {
		...usage,
		host: host.name, pid: lane?.pid, comm: lane?.processComm, use: usage.slowest,
		...has("fs_open") ? {} : { opens: null },
		...reads ? {} : { reads: null, read_bytes: null },
		...writes ? {} : { writes: null, written_bytes: null },
		...reads && writes ? {} : { errors: null },
		...reads && writes && has("syscall") ? {} : { elapsed_ns: null },
	};
}

/**
 * @param {Scope} scope
 * @returns {Omit<Table<Row>, "columns" | "rows">}
 */
function sharedParts(scope) {
	const { trace } = scope, { calls } = trace;

	return {
		empty: whyEmpty(trace, "files", "No file in this range."),
		command: "files",
		whole: trace.merged,
		place: row => trace.merged ?
			wholeLane(trace.findThread(row.host, row.pid, trace.period.to)) :
			scope.once(sumUses).placeOf(row.use),
		holds: (row, { lane, call }) => call >= 0 && row.pid === trace.lanes[lane]?.pid &&
			row.host === trace.lanes[lane].host.name &&
			(row.path === calls.file(call) || row.path === calls.sheet.text("file", call)),
	};
}

const PROCESS = [column("comm", "Name", "text"), column("pid", "PID", "id")];
const PATH = column("path", "File", "long");

/**
 * @param {Scope} scope
 * @returns {Table<Row>}
 */
function usageTable(scope) {
	const { trace } = scope;
	const moved = (/** @type {Usage} */ usage) => usage.read_bytes + usage.written_bytes;

	return {
		...sharedParts(scope),
		columns: [
			...hostColumn(trace), ...PROCESS, summed("opens", "Opens", "count"),
			summed("reads", "Reads", "count"), summed("read_bytes", "Read", "bytes"),
			summed("writes", "Writes", "count"), summed("written_bytes", "Written", "bytes"),
			summed("errors", "Errors", "count"), summed("elapsed_ns", "Elapsed", "duration"), PATH,
		],
		rows: trace.merged ? trace.facts.files.files :
			scope.once(sumUses).usages.filter(usage => usage.counted)
				.sort((a, b) => moved(b) - moved(a) || byText(a.path, b.path)).map(usageRow),
	};
}

/**
 * @param {Scope} scope
 * @param {number} set
 * @returns {Table<Row>}
 */
function setTable(scope, set) {
	const { trace } = scope, shared = sharedParts(scope);

	if (trace.merged) {
		return {
			...shared, columns: [PATH], rows: trace.facts.files[SETS[set]].map(path => ({ path })),
			note: "A merged page does not know who used each.",
		};
	}
	return {
		...shared,
		columns: [
			...hostColumn(trace), ...PROCESS, summed("count", "Times", "count"),
			column("time_ns", "First", "time"), PATH,
		],
		rows: scope.once(sumUses).usages.filter(usage => usage.times[set]).map(usage => ({
			...usageRow(usage), count: usage.times[set], use: usage.first[set],
			time_ns: trace.sheets.uses.number("time", usage.first[set]),
		})).sort((a, b) => b.time_ns - a.time_ns),
		note: "The latest come first.",
	};
}

/**
 * @param {Scope} scope
 * @returns {Table<Row>}
 */
function openTable({ trace }) {
	return {
		columns: [...hostColumn(trace), ...PROCESS, column("fd", "FD", "id"), PATH],
		rows: trace.summary.open_files,
		empty: trace.summary.narrowed ? "The chosen processes had no file open at the end." :
			"Only a page that is made with --pid or --comm lists the open files.",
		command: "files",
		whole: true,
		place: row => wholeLane(trace.findThread(row.host, row.pid, row.time_ns)),
	};
}

/** @type {TableMaker[]} */
export const fileTables = [
	{ id: "files", title: "By process", make: usageTable },
	...["Read", "Written", "Removed", "Attributes changed", "Not found"].map((title, set) =>
		({ id: SETS[set], title, make: (/** @type {Scope} */ scope) => setTable(scope, set) })),
	{ id: "open_files", title: "Open at the end", make: openTable },
];
