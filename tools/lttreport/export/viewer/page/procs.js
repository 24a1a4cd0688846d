// SPDX-License-Identifier: GPL-2.0
/* The table of 'lttreport procs'. */
import { column, hostColumn, summed, wholeLane, whyEmpty } from "ltt/columns.js";
import { commandLine, counted } from "ltt/format.js";
import { onCpu } from "ltt/lane.js";
import { entryOf } from "ltt/rows.js";
import { counts } from "ltt/trace.js";

const MAX_INDENT = 20;

/**
 * The rows that pass a test, with their ancestors unless the page is filtered.
 *
 * @param {Trace} trace
 * @param {(row: Row) => unknown} test
 */
function withAncestors({ processes, summary }, test) {
	const all = Array.from(processes.values()), shown = new Set(all.filter(test));

	/* The loop also visits those that it adds. */
	for (const row of summary.narrowed ? [] : shown) {
		const parent = processes.get(row.parent_id);

		if (parent)
			shown.add(parent);
	}
	return all.filter(row => shown.has(row));
}

/** @param {Row} row */
function commandOf(row) {
	if (!row.argv?.length)
		return `[${row.comm}]`;
	return commandLine(row.argv) + (row.argv_truncated ? " [truncated]" : "");
}

/**
 * @param {Scope} scope
 * @returns {Table<Row>}
 */
function processTable({ trace, range, idle }) {
	/** @type {Map<number, Lane[]>} */
	const threads = new Map();
	/** @type {Map<number, number>} */
	const depths = new Map();
	const hosts = new Map(trace.hosts.map(host => [host.name, host]));
	/** @param {Row} row */
	const lanesOf = row => threads.get(row.id) ?? [];
	/** @param {Row} row */
	const lived = row => counts(/** @type {Host} */ (hosts.get(row.host)),
		trace.merged ? trace.period : range, row.begin_ns, row.begin_ns + row.duration_ns);

	for (const lane of trace.threads)
		entryOf(threads, trace.processOf(lane)?.id, () => []).push(lane);
	const all = withAncestors(trace, lived);
	const shown = idle || trace.summary.narrowed ? all : withAncestors(trace, row =>
		lived(row) && (row.on_cpu_ns || row.forked || row.status) && !lanesOf(row)[0]?.kernel);

	for (const row of shown)
		depths.set(row.id, (depths.get(row.parent_id) ?? -1) + 1);
	return {
		columns: [
			...hostColumn(trace), column("pid", "PID", "id"),
			column("begin_ns", "Start", "time", { value: row => row.forked ? row.begin_ns : null }),
			column("duration_ns", "Lived", "duration"), summed("on_cpu_ns", "on CPU", "duration"),
			column("threads", "Threads", "count"), column("uid", "UID", "id"),
			column("cgroup", "Cgroup", "text"), column("status", "Status", "text"),
			column("command", "Command", "long", {
				value: commandOf,
				text: row => "\u2003".repeat(Math.min(depths.get(row.id) ?? 0, MAX_INDENT)) +
					commandOf(row),
			}),
		],
		rows: trace.merged ? shown : shown.map(row => ({
			...row,
			on_cpu_ns: lanesOf(row).reduce((sum, lane) => sum + onCpu(lane.totals(range)), 0),
		})),
		empty: whyEmpty(trace, "procs", "No process was active in this range."),
		note: shown.length === all.length ? "" : `${counted(all.length - shown.length, "more row")
		} of idle processes and kernel threads; press i to show them.`,
		command: "procs",
		whole: trace.merged,
		place: row => wholeLane(lanesOf(row)[0]?.number),
		holds: (row, place) => lanesOf(row).includes(trace.lanes[place.lane]),
		found: (row, search) => lanesOf(row).some(lane => search.found().lanes.has(lane)),
	};
}

/** @type {TableMaker[]} */
export const processTables = [{ id: "procs", title: "Processes", make: processTable }];
