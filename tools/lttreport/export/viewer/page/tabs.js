// SPDX-License-Identifier: GPL-2.0
/* Which tables there are, and their rows as searched and sorted. */
import { cellText, isText } from "ltt/columns.js";
import { criticalTables } from "ltt/critical.js";
import { fileTables } from "ltt/files.js";
import { infoTables } from "ltt/info.js";
import { logTables } from "ltt/log.js";
import { processTables } from "ltt/procs.js";
import { profileTables } from "ltt/profile.js";
import { entryOf } from "ltt/rows.js";
import { stallTables } from "ltt/stalls.js";
import { syscallTables } from "ltt/syscalls.js";
import { timeTables } from "ltt/time.js";

export const TABS = [
	{ title: "Time", tables: timeTables },
	{ title: "Syscalls", tables: syscallTables },
	{ title: "Calls", tables: logTables },
	{ title: "Files", tables: fileTables },
	{ title: "Processes", tables: processTables },
	{ title: "Stalls", tables: stallTables },
	{ title: "Profile", tables: profileTables },
	{ title: "Critical path", tables: criticalTables },
	{ title: "Info", tables: infoTables },
];

/**
 * The tab that has a table, and that table. An unknown id gives the first.
 *
 * @param {string} id
 */
export function findTable(id) {
	const tab = TABS.find(({ tables }) => tables.some(maker => maker.id === id)) ?? TABS[0];

	return { tab, maker: tab.tables.find(maker => maker.id === id) ?? tab.tables[0] };
}

/**
 * @param {Trace} trace
 * @param {Period?} range
 * @param {boolean} idle
 * @param {number} path
 */
export function makeScope(trace, range, idle, path) {
	const results = new Map();
	/** @type {Scope} */
	const scope = {
		trace, idle, path,
		range: range ?? trace.period,
		whole: !range,
		once: make => entryOf(results, make, () => make(scope)),
	};

	return scope;
}

/**
 * @param {Table} table
 * @param {Search} search
 * @returns {ArrayLike<unknown>}
 */
export function searchRows(table, search) {
	const columns = table.columns.filter(column => isText(column) || column.kind === "id");

	if (!search.active || table.flame)
		return table.rows;
	return Array.prototype.filter.call(table.rows, row => table.found?.(row, search) ||
		(!table.onlyFound &&
			search.matches(columns.map(column => cellText(column, row)).join(" "))));
}

/**
 * What is not known comes last, in either direction.
 *
 * @param {Table} table
 * @param {ArrayLike<unknown>} rows
 * @param {string} sort
 * @returns {ArrayLike<unknown>}
 */
export function sortRows(table, rows, sort) {
	const column = table.columns.find(({ key }) => key === sort.replace(/^-/, ""));
	const sign = sort.startsWith("-") ? -1 : 1;

	if (!column)
		return rows;
	const values = Array.from(rows, row => column.value(row));

	return Array.from(values.keys()).sort((i, j) => {
		const a = values[i], b = values[j];

		if (a === null || b === null)
			return Number(a === null) - Number(b === null);
		return a < b ? -sign : a > b ? sign : 0;
	}).map(i => rows[i]);
}
