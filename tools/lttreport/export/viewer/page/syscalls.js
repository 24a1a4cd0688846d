// SPDX-License-Identifier: GPL-2.0
/* The table of 'lttreport syscalls'. */
import { ENTERED, RETURNED } from "ltt/calls.js";
import { byText, column, hostColumn, summed, whyEmpty } from "ltt/columns.js";
import { count } from "ltt/format.js";
import { entryOf } from "ltt/rows.js";
import { counts } from "ltt/trace.js";

/* As in report/histogram.c. */
const STEP_BITS = 6;

/**
 * By nearest rank. The command has only a histogram, and gives the middle of that rank's step.
 *
 * @param {Float64Array} sorted
 * @param {number} percent
 */
function percentile(sorted, percent) {
	const rank = Math.ceil(sorted.length * percent / 100), value = sorted[rank - 1];
	const step = 2 ** Math.max(value.toString(2).length - 1 - STEP_BITS, 0);
	const middle = value - value % step + Math.floor(step / 2), most = sorted[sorted.length - 1];

	return rank === sorted.length ? most : Math.min(Math.max(middle, sorted[0]), most);
}

/**
 * @param {Trace} trace
 * @param {number[]} list the calls of one kind on one host
 * @returns {Row}
 */
function tally({ calls, hosts }, list) {
	const { sheet } = calls, host = hosts[sheet.number("host", list[0])];
	const returned = list.filter(call => calls.outcome[call] === RETURNED);
	const sorted = new Float64Array(returned.map(call => calls.elapsed[call])).sort();
	const elapsed = sorted.reduce((sum, time) => sum + time, 0);
	const errors = sheet.texts("error"), offCpu = sheet.numbers("off_cpu");
	const failed = returned.filter(call => errors.ids[call]);
	/** @type {Record<string, number>} */
	const byName = {};

	for (const call of failed) {
		const name = String(errors.words[errors.ids[call]]);

		byName[name] = (byName[name] ?? 0) + 1;
	}
	return {
		host: host.name,
		name: calls.name(list[0]),
		abi: sheet.text("abi", list[0]),
		count: list.length,
		errors: host.lacks.includes("kernel_arch_syscall_exit") ? null : failed.length,
		errors_by_name: byName,
		slowest: list.reduce((a, b) => calls.elapsed[b] > calls.elapsed[a] ? b : a),
		...sorted.length ? {
			on_cpu_ns: returned.reduce((sum, call) => sum - offCpu[call], elapsed),
			elapsed_ns: elapsed,
			min_ns: sorted[0],
			p50_ns: percentile(sorted, 50),
			p90_ns: percentile(sorted, 90),
			p99_ns: percentile(sorted, 99),
			max_ns: sorted.at(-1),
		} : {},
	};
}

/** @param {Scope} scope */
function sumCalls({ trace, range }) {
	const { calls, hosts } = trace, host = calls.sheet.numbers("host");
	const abis = calls.sheet.texts("abi");
	/** @type {Map<number, number[]>} */
	const groups = new Map();

	for (const call of calls.listed) {
		const name = calls.names.ids[call], begin = calls.begin(call);

		if (name && calls.flags[call] & ENTERED && counts(hosts[host[call]], range, begin, begin)) {
			entryOf(groups, (name * abis.words.length + abis.ids[call]) * hosts.length + host[call],
				() => []).push(call);
		}
	}
	return Array.from(groups.values(), list => tally(trace, list)).sort((a, b) =>
		(b.on_cpu_ns ?? 0) - (a.on_cpu_ns ?? 0) || b.count - a.count || byText(a.name, b.name));
}

/**
 * @param {Scope} scope
 * @returns {Table<Row>}
 */
function syscallTable(scope) {
	const { trace } = scope, { calls, hosts } = trace;
	const rows = trace.merged ? trace.facts.syscalls.syscalls : sumCalls(scope);
	/** @type {(row: Row, call: number) => boolean} */
	const isOf = (row, call) => calls.name(call) === row.name &&
		calls.sheet.text("abi", call) === row.abi &&
		hosts[calls.sheet.number("host", call)].name === row.host;
	const mixed = rows.some(row => row.abi !== hosts.find(host => host.name === row.host)?.abi);

	return {
		columns: [
			...hostColumn(trace), column("name", "Syscall", "text"),
			...mixed ? [column("abi", "ABI", "text")] : [],
			summed("count", "Count", "count"), summed("errors", "Errors", "count"),
			summed("on_cpu_ns", "on CPU", "duration"), summed("elapsed_ns", "Elapsed", "duration"),
			...["min", "p50", "p90", "p99", "max"]
				.map(name => column(`${name}_ns`, name, "duration")),
			column("errors_by_name", "Errors by name", "long", {
				value: row => Object.entries(row.errors_by_name)
					.map(([name, times]) => `${name} ${count(times)}`).join(", "),
			}),
		],
		rows,
		empty: whyEmpty(trace, "syscalls", "No call began in this range."),
		note: "A row leads to its slowest call.",
		command: "syscalls",
		whole: trace.merged,
		place(row) {
			const slowest = row.slowest ?? calls.listed.filter(call => isOf(row, call))
				.reduce((a, b) => a < 0 || calls.elapsed[b] > calls.elapsed[a] ? b : a, -1);

			return slowest < 0 ? null : calls.place(slowest);
		},
		holds: (row, { call }) => call >= 0 && isOf(row, call),
	};
}

/** @type {TableMaker[]} */
export const syscallTables = [{ id: "syscalls", title: "Syscalls", make: syscallTable }];
