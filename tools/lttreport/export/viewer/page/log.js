// SPDX-License-Identifier: GPL-2.0
/* The tables of 'lttreport log': every call, and what else it remarks on. */
import { ENTERED } from "ltt/calls.js";
import { column, hostColumn, whyEmpty } from "ltt/columns.js";
import { duration } from "ltt/format.js";

/**
 * The columns that say which call a row is. Such a row is the call's number.
 *
 * @param {Trace} trace
 */
export function callColumns(trace) {
	const { calls, lanes, hosts } = trace, { sheet } = calls;

	return [
		...hostColumn(trace, { value: call => hosts[sheet.number("host", call)].name }),
		column("begin_ns", "Start", "time", {
			value: call => calls.flags[call] & ENTERED ? calls.begin(call) : null,
		}),
		column("comm", "Name", "text", { value: call => sheet.text("comm", call) }),
		column("tid", "TID", "id", {
			value: call => calls.lane[call] ?
				lanes[calls.lane[call]].firstTid + sheet.number("tid_change", call) : null,
		}),
		column("name", "Syscall", "text", { value: call => calls.name(call) }),
		column("elapsed_ns", "Elapsed", "duration", {
			value: call => calls.elapsed[call],
			text: call => (calls.caveat(call) ? "≥ " : "") + duration(calls.elapsed[call]),
		}),
	];
}

/**
 * @param {Trace} trace
 * @returns {Omit<Table<number>, "columns" | "rows" | "empty">}
 */
export function callLinks({ calls, merged, summary }) {
	return {
		note: merged ?
			`Calls shorter than ${duration(summary.shortest_call_ns)} are left out.` : "",
		place: call => calls.place(call),
		holds: (call, place) => call === place.call,
		found: (call, search) => search.found().has(call),
		onlyFound: true,
	};
}

/**
 * @param {Scope} scope
 * @returns {Table<number>}
 */
function callTable({ trace, range }) {
	const { calls } = trace, { sheet } = calls;

	return {
		...callLinks(trace),
		columns: [
			...callColumns(trace),
			column("result", "Result", "text", { value: call => sheet.text("result", call) }),
			column("args", "Arguments", "long", { value: call => sheet.text("args", call) }),
		],
		rows: calls.inOrder().filter(call => calls.overlaps(call, range)),
		empty: whyEmpty(trace, "syscalls", "No call was under way in this range."),
		command: "log",
	};
}

/**
 * @param {Scope} scope
 * @returns {Table<Row>}
 */
function remarkTable({ trace, range }) {
	const rows = [trace.sheets.marks, trace.sheets.remarks].flatMap(sheet =>
		Array.from(sheet.numbers("time"), (time, row) => {
			const lane = trace.lanes[sheet.number("thread", row)];
			const host = trace.hosts[sheet.number("host", row)];

			return {
				host: host.name, time_ns: time, comm: lane?.comm, tid: lane?.tid,
				kind: sheet.text("kind", row), text: sheet.text("text", row),
				lane: (lane ?? trace.cpus.find(cpu => cpu.host === host))?.number,
			};
		}));

	return {
		columns: [
			...hostColumn(trace), column("time_ns", "Time", "time"), column("comm", "Name", "text"),
			column("tid", "TID", "id"), column("kind", "Kind", "text"),
			column("text", "What", "long"),
		],
		rows: rows.filter(row => row.time_ns >= range.from && row.time_ns <= range.to)
			.sort((a, b) => a.time_ns - b.time_ns),
		empty: "No signal, exit or mark in this range.",
		note: trace.merged ? "A merged page has only the marks." : "",
		command: "log",
		place: row => trace.placeAt(row.lane, row.time_ns),
		holds: (row, place) => row.lane === place.lane && row.time_ns === place.time,
	};
}

/** @type {TableMaker[]} */
export const logTables = [
	{ id: "calls", title: "Calls", make: callTable },
	{ id: "remarks", title: "Signals, exits and marks", make: remarkTable },
];
