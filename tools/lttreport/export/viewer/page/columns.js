// SPDX-License-Identifier: GPL-2.0
/* What the tables have in common: their kinds of column, and their links to threads. */
import { bytes, count, duration, moment, percent, visible } from "ltt/format.js";

/**
 * A column of the value that a row has under @key, unless @more says otherwise.
 *
 * @param {string} key
 * @param {string} title
 * @param {Column["kind"]} kind
 * @param {Partial<Column>} more
 * @returns {Column}
 */
export function column(key, title, kind, more = {}) {
	return { key, title, kind, value: row => row[key] ?? null, ...more };
}

/**
 * The same, with a total.
 *
 * @param {string} key
 * @param {string} title
 * @param {Column["kind"]} kind
 */
export function summed(key, title, kind) {
	return column(key, title, kind, { summed: true });
}

/**
 * One column if there are several hosts, and else none.
 *
 * @param {Trace} trace
 * @param {Partial<Column>} more
 */
export function hostColumn(trace, more = {}) {
	return trace.summary.several ? [column("host", "Host", "text", more)] : [];
}

/** @param {Column} of */
export function isText(of) {
	return of.kind === "text" || of.kind === "long";
}

/**
 * @param {Column["kind"]} kind
 * @param {Value} value
 */
export function valueText(kind, value) {
	if (value === null)
		return "–";
	if (typeof value !== "number")
		return typeof value === "string" ? visible(value) : value ? "yes" : "no";
	switch (kind) {
	case "count":
		return count(value);
	case "duration":
		return duration(value);
	case "time":
		return moment(value);
	case "bytes":
		return bytes(value);
	case "share":
		return percent(value);
	default:
		return String(value);
	}
}

/**
 * @param {Column} of
 * @param {unknown} row
 */
export function cellText(of, row) {
	return of.text ? visible(of.text(row)) : valueText(of.kind, of.value(row));
}

/**
 * Why a table of a report is empty.
 *
 * @param {Trace} trace
 * @param {string} report
 * @param {string} otherwise
 */
export function whyEmpty(trace, report, otherwise) {
	return trace.hosts.every(host => host.lacks.includes(report)) ?
		`The trace lacks events that '${report}' needs. The notes above name them.` : otherwise;
}

/**
 * @param {number} lane
 * @returns {Place?}
 */
export function wholeLane(lane) {
	return lane ? { lane, time: null, call: -1 } : null;
}

/**
 * Links for rows that name a thread by host and id, and a moment by begin_ns.
 *
 * @param {Trace} trace
 * @returns {Pick<Table<Row>, "place" | "holds">}
 */
export function momentLinks(trace) {
	/** @param {Row} row */
	const laneOf = row => trace.findThread(row.host, row.tid, row.begin_ns ?? trace.period.to);

	return {
		place: row => trace.placeAt(laneOf(row), (row.begin_ns ?? trace.period.from) + 1),
		holds: (row, { lane, time }) => laneOf(row) === lane && time !== null &&
			time >= row.begin_ns && time <= row.begin_ns + (row.elapsed_ns ?? Infinity),
	};
}

/**
 * @param {string} a
 * @param {string} b
 */
export function byText(a, b) {
	return a < b ? -1 : Number(a > b);
}
