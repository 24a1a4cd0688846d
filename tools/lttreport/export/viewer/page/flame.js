// SPDX-License-Identifier: GPL-2.0
/* Stacks as a flame graph. The threads' names are at the top, and each call is below its caller. */
import { byText } from "ltt/columns.js";
import { button, element } from "ltt/dom.js";
import { counted, duration, percent, visible } from "ltt/format.js";
import { entryOf } from "ltt/rows.js";

/**
 * @typedef {{label: string, time: number, heaviest: Row, children: Map<string, Frame>}} Frame
 */

const PITCH = 18;
/* A frame with a smaller share of the width is not drawn, until a zoom makes it wider. */
const SMALLEST = 1 / 1000, NAMED = 1 / 50;

/**
 * @param {Row[]} rows
 * @param {boolean} several hosts
 */
function makeTree(rows, several) {
	/** @type {(label: string, row: Row) => Frame} */
	const frameOf = (label, row) => ({ label, time: 0, heaviest: row, children: new Map() });
	const root = frameOf("all", rows[0]);

	for (const row of rows) {
		let frame = root;

		root.time += row.time_ns;
		for (const label of [several ? `${row.host}: ${row.comm}` : row.comm, ...row.frames]) {
			frame = entryOf(frame.children, label, () => frameOf(label, row));
			frame.time += row.time_ns;
			if (row.time_ns > frame.heaviest.time_ns)
				frame.heaviest = row;
		}
	}
	return root;
}

/**
 * @param {string} label
 * @param {number} level
 * @param {"on" | "off"} kind
 */
function classOf(label, level, kind) {
	if (level < 2 || label.startsWith("["))
		return "plain";
	return label.endsWith("_[k]") ? "kernel" : kind;
}

/**
 * Returns the graph, and a remark on what it leaves out.
 *
 * @param {View} view
 * @param {Table<Row>} table
 */
export function flameElement(view, table) {
	const { search, state } = view, graph = element("div", { class: "flame" });
	const root = makeTree(Array.from(table.rows), view.trace.summary.several), line = [root];
	let levels = 0, hidden = 0;

	for (const label of state.frame) {
		const child = line[line.length - 1].children.get(label);

		if (!child)
			break;
		line.push(child);
	}
	const whole = line[line.length - 1].time;
	/** @type {(frame: Frame, path: string[], left: number) => void} */
	const draw = (frame, path, left) => {
		const level = path.length, label = visible(frame.label),
			width = Math.min(frame.time / whole, 1);
		const zoom = () => view.jump({
			frame: path, place: (level && table.place?.(frame.heaviest)) || view.state.place,
		});

		if (width < SMALLEST) {
			hidden++;
			return;
		}
		levels = Math.max(levels, level + 1);
		graph.append(button(label, zoom, {
			class: (width < NAMED ? "narrow " : "") + (search.active && search.matches(label) ?
				"found" : classOf(label, level, table.flame ?? "on")),
			style: `top: ${level * PITCH}px; left: ${100 * left / whole}%; width: ${100 * width}%`,
			title: `${label}: ${duration(frame.time)}, ${percent(frame.time / root.time)}`,
			"data-ns": String(frame.time),
			...frame === line.at(-1) ? { "aria-current": "true" } : {},
		}));
		for (const child of level + 1 < line.length ? [line[level + 1]] :
			Array.from(frame.children.values()).sort((a, b) => byText(a.label, b.label))) {
			draw(child, [...path, child.label], left);
			left += child.time;
		}
	};

	draw(root, [], 0);
	graph.style.height = `${levels * PITCH}px`;
	return {
		graph,
		remark: `${duration(root.time)} in all. Click a frame to zoom in.` +
			(hidden ? ` ${counted(hidden, "frame")} too narrow to draw at this zoom.` : ""),
	};
}
