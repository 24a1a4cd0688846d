// SPDX-License-Identifier: GPL-2.0
/* The tables of 'lttreport info', and the gaps. */
import { column, hostColumn, summed, valueText } from "ltt/columns.js";

/** @type {[string, string, Column["kind"]][]} */
const FACTS = [
	["path", "Trace", "text"], ["tracer_name", "Tracer", "text"], ["trace_name", "Session", "text"],
	["hostname", "Host", "text"], ["kernel_release", "Kernel", "text"],
	["source", "Source", "text"],
	["events_need_patches", "Events that need patches", "text"],
	["events_without_hook", "Events without a hook", "text"], ["machine", "Machine", "text"],
	["mode", "Mode", "text"], ["duration_ns", "Duration", "duration"],
	["chunks", "Chunks", "count"],
	["bytes", "Size", "bytes"], ["events", "Events", "count"], ["lost", "Lost", "count"],
	["overwritten", "Overwritten", "count"], ["complete", "Complete", "text"],
];

/**
 * @param {Trace} trace
 * @param {Column[]} columns
 * @param {Row[]} rows
 * @returns {Table<Row>}
 */
function infoTable(trace, columns, rows) {
	return {
		columns: [...hostColumn(trace), ...columns], rows, empty: "The page has no event.",
		command: "info", whole: true,
	};
}

/** @param {Scope} scope */
function factTable({ trace }) {
	const rows = trace.facts.info.hosts.flatMap(host => FACTS.flatMap(([key, fact, kind]) => {
		const value = Array.isArray(host[key]) ? host[key].join(" ") || null : host[key];

		return value === null ? [] : [{ host: host.host, fact, value: valueText(kind, value) }];
	}));

	return infoTable(trace,
		[column("fact", "Fact", "text"), column("value", "Value", "long")], rows);
}

/**
 * @param {Scope} scope
 * @returns {Table<Row>}
 */
function gapTable({ trace, range }) {
	return {
		columns: [
			...hostColumn(trace), column("cpu", "CPU", "id"), column("begin_ns", "Start", "time"),
			summed("length_ns", "Length", "duration"), summed("lost", "Events lost", "count"),
		],
		rows: trace.gaps.filter(gap => gap.to >= range.from && gap.from <= range.to)
			.map(({ lane, from, to, lost }) => ({
				host: lane.host.name, cpu: lane.cpu, lane: lane.number, begin_ns: from,
				length_ns: to - from, lost,
			})),
		empty: "No CPU has a gap between two of its packets in this range.",
		place: row => trace.placeAt(row.lane, Math.max(row.begin_ns, trace.period.from)),
		holds: (row, { lane, time }) => row.lane === lane && time !== null &&
			time >= row.begin_ns && time <= row.begin_ns + row.length_ns,
	};
}

/** @type {TableMaker[]} */
export const infoTables = [
	{ id: "facts", title: "Trace", make: factTable },
	{ id: "gaps", title: "Gaps", make: gapTable },
	{
		id: "streams", title: "CPUs", make: ({ trace }) => infoTable(trace, [
			column("cpu", "CPU", "id"), summed("events", "Events", "count"),
			column("begin_ns", "Begin", "time"), column("end_ns", "End", "time"),
			summed("gaps", "Gaps", "count"), summed("gap_ns", "In gaps", "duration"),
		], trace.facts.info.cpus),
	},
	{
		id: "event_counts", title: "Events", make: ({ trace }) => infoTable(trace,
			[column("name", "Event", "text"), summed("count", "Count", "count")],
			trace.facts.info.event_counts),
	},
];
