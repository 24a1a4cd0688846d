// SPDX-License-Identifier: GPL-2.0
/* The stacks and the functions of 'lttreport profile', on and off the CPU. */
import { byText, column, hostColumn } from "ltt/columns.js";
import { entryOf } from "ltt/rows.js";

/**
 * A stack with its time in the range. @frames are rows of the sheet "frames", the innermost
 * first, and @sample is the row of its longest sample or wait, or -1.
 *
 * @typedef {{host: string, comm: string, offCpu: boolean, frames: Numbers, time: number,
 *	sample: number, longest: number}} Stack
 */

/** @param {Scope} scope */
function sumStacks({ trace, range }) {
	const { stacks, samples, chains } = trace.sheets;
	const [numbers, begins, lengths] =
		["stack", "begin", "length"].map(name => samples.numbers(name));
	let at = 0;
	/** @type {Stack[]} */
	const all = Array.from(stacks.numbers("depth"), (depth, row) => ({
		host: trace.hosts[stacks.number("host", row)].name,
		comm: String(stacks.text("comm", row)),
		offCpu: Boolean(stacks.number("off_cpu", row)),
		frames: chains.numbers("frame").subarray(at, at += depth),
		time: trace.merged ? stacks.number("time", row) : 0,
		sample: -1,
		longest: 0,
	}));

	for (let sample = 0; sample < samples.rows; sample++) {
		const stack = all[numbers[sample]], begin = begins[sample];
		const time = stack.offCpu ?
			Math.min(begin + lengths[sample], range.to) - Math.max(begin, range.from) :
			lengths[sample] * Number(begin >= range.from && begin <= range.to);

		stack.time += Math.max(time, 0);
		if (time > stack.longest)
			Object.assign(stack, { sample, longest: time });
	}
	return all.filter(stack => stack.time);
}

/**
 * @param {Scope} scope
 * @param {boolean} offCpu
 * @returns {Omit<Table<Row>, "columns" | "rows">}
 */
function sharedParts({ trace }, offCpu) {
	const { samples, stacks } = trace.sheets;
	const recorded = stacks.numbers("off_cpu").includes(Number(offCpu));

	return {
		empty: recorded ? "No stack was recorded in this range." :
			`The trace has no such stacks. Record it with ${offCpu ? "--stacks" : "--profile"}.`,
		command: offCpu ? "profile --off-cpu" : "profile",
		whole: trace.merged,
		place: ({ stack: { sample } }) => sample < 0 ? null :
			trace.placeAt(samples.number("thread", sample), samples.number("begin", sample)),
	};
}

/**
 * Stacks that read the same are one row.
 *
 * @param {Scope} scope
 * @param {boolean} offCpu
 * @returns {Table<Row>}
 */
function stackTable(scope, offCpu) {
	const labels = scope.trace.sheets.frames.texts("label");
	/** @type {Map<string, Row>} */
	const rows = new Map();

	for (const stack of scope.once(sumStacks).filter(each => each.offCpu === offCpu)) {
		const { host, comm } = stack;
		const ids = Array.from(stack.frames, frame => labels.ids[frame]).reverse();
		const row = entryOf(rows, JSON.stringify([host, comm, ids]), () => ({
			host, comm, stack, time_ns: 0, frames: ids.map(id => labels.words[id]),
		}));

		row.time_ns += stack.time;
		if (stack.longest > row.stack.longest)
			row.stack = stack;
	}
	return {
		...sharedParts(scope, offCpu),
		columns: [
			...hostColumn(scope.trace), column("comm", "Name", "text"),
			column("time_ns", "Time", "duration"), column("frames", "Stack", "long"),
		],
		rows: Array.from(rows.values()),
		flame: offCpu ? "off" : "on",
	};
}

/**
 * @param {Scope} scope
 * @param {boolean} offCpu
 * @returns {Table<Row>}
 */
function functionTable(scope, offCpu) {
	const { frames } = scope.trace.sheets;
	const stacks = scope.once(sumStacks).filter(stack => stack.offCpu === offCpu);
	const whole = stacks.reduce((sum, stack) => sum + stack.time, 0);
	/** @type {Map<string, Row>} */
	const rows = new Map();

	for (const stack of stacks) {
		stack.frames.forEach((frame, depth) => {
			const row = entryOf(rows, `${frame} ${stack.host}`, () => /** @type {Row} */ ({
				host: stack.host, self_ns: 0, total_ns: 0, stack,
				function: frames.text("function", frame), object: frames.text("object", frame),
				source: frames.text("source", frame),
			}));

			/* Recursion must not count a stack twice. */
			row.total_ns += row.counted === stack ? 0 : stack.time;
			row.self_ns += depth ? 0 : stack.time;
			row.counted = stack;
			if (stack.longest > row.stack.longest)
				row.stack = stack;
		});
	}
	return {
		...sharedParts(scope, offCpu),
		columns: [
			...hostColumn(scope.trace),
			...["Self", "Total"].flatMap(title => {
				const key = `${title.toLowerCase()}_ns`;

				return [
					column(key, title, "duration"),
					column(`${key}_share`, "Share", "share", { value: row => row[key] / whole }),
				];
			}),
			column("function", "Function", "text"),
			...frames.texts("source").words.length > 1 ? [column("source", "Source", "text")] : [],
			column("object", "In", "long"),
		],
		rows: Array.from(rows.values()).sort((a, b) =>
			b.self_ns - a.self_ns || b.total_ns - a.total_ns || byText(a.function, b.function)),
	};
}

/** @type {TableMaker[]} */
export const profileTables = [
	{ id: "flame", title: "Flame graph, on CPU", make: scope => stackTable(scope, false) },
	{ id: "functions", title: "Functions, on CPU", make: scope => functionTable(scope, false) },
	{ id: "off_flame", title: "Flame graph, off CPU", make: scope => stackTable(scope, true) },
	{ id: "off_functions", title: "Functions, off CPU", make: scope => functionTable(scope, true) },
];
