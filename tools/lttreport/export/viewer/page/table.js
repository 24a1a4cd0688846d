// SPDX-License-Identifier: GPL-2.0
/* One page of a table's rows, as elements. */
import { cellText, isText, valueText } from "ltt/columns.js";
import { button, element } from "ltt/dom.js";
import { count } from "ltt/format.js";

/**
 * What a click on a heading makes of the order. Numbers begin with the largest.
 *
 * @param {Column} column
 * @param {string} sort
 */
export function nextSort({ key, kind }, sort) {
	if (sort.replace(/^-/, "") === key)
		return sort === key ? `-${key}` : key;
	return ["count", "duration", "bytes", "share"].includes(kind) ? `-${key}` : key;
}

/** @param {Column} column */
function classOf(column) {
	return isText(column) ? column.kind : "number";
}

/**
 * A cell may be cut short, or rounded. Its title has all of it.
 *
 * @param {Column} column
 * @param {unknown} row
 */
function cell(column, row) {
	const text = cellText(column, row), value = column.value(row);
	const made = element("td", { class: classOf(column) }, text);

	if (column.kind === "duration" && typeof value === "number")
		made.title = `${count(value)} ns`;
	else if (text.length > 24)
		made.title = text.trim();
	made.classList.toggle("nil", value === null || (value === 0 && column.kind !== "id"));
	return made;
}

/**
 * @param {Column[]} columns
 * @param {ArrayLike<unknown>} rows
 */
function totalRow(columns, rows) {
	return element("tr", {}, ...columns.map((column, i) => {
		if (!column.summed)
			return element("th", { class: "text" }, i ? "" : "Total");
		const values = Array.from(rows, row => column.value(row)).filter(value => value !== null);
		const sum = values.length ? values.map(Number).reduce((a, b) => a + b) : null;

		return element("td", { class: "number" }, valueText(column.kind, sum));
	}));
}

/**
 * Each row's element has its index in @rows as data-row.
 *
 * @param {Table} table
 * @param {ArrayLike<unknown>} rows all that are found, in order
 * @param {{first: number, end: number, sort: string, onSort: (sort: string) => void}} page
 */
export function tableElement({ columns }, rows, { first, end, sort, onSort }) {
	const headings = columns.map(column => element("th", {
		class: classOf(column),
		scope: "col",
		"aria-sort": sort === column.key ? "ascending" :
			sort === `-${column.key}` ? "descending" : "none",
	}, button(column.title, () => onSort(nextSort(column, sort)),
		{ "data-key": `sort-${column.key}` })));
	const body = element("tbody");

	for (let i = first; i < end; i++)
		body.append(element("tr", { "data-row": String(i) },
			...columns.map(column => cell(column, rows[i]))));
	return element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body,
		columns.some(column => column.summed) ? element("tfoot", {}, totalRow(columns, rows)) : "");
}
