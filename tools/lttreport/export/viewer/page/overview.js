// SPDX-License-Identifier: GPL-2.0
/* The strip above the timeline: what all CPUs did in the whole page, and which part is in view. */
import { show } from "ltt/actions.js";
import { Bars } from "ltt/bars.js";
import { byId, fitCanvas } from "ltt/dom.js";
import { duration } from "ltt/format.js";
import { namesWidth } from "ltt/geometry.js";
import { SLOTS } from "ltt/lane.js";
import { remembered } from "ltt/rows.js";
import { colours } from "ltt/theme.js";

/**
 * @param {Trace} trace
 * @param {number} width
 * @param {number} height
 */
function paintLoad({ cpus, period, gaps }, width, height) {
	const bars = new Bars(), totals = new Float64Array(SLOTS);
	const perPixel = (period.to - period.from) / width;
	const canvas = Object.assign(document.createElement("canvas"), { width, height });
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

	bars.clear(width, height);
	for (let x = 0; x < width; x++) {
		const from = period.from + x * perPixel;

		totals.fill(0);
		for (const cpu of cpus)
			cpu.sum(from, from + perPixel, totals);
		bars.stack(x, 0, height, totals, perPixel * cpus.length);
	}
	bars.copyTo(context, 0, 0);
	context.fillStyle = colours.danger;
	for (const { from, to } of gaps)
		context.fillRect((from - period.from) / perPixel, 0,
			Math.max((to - from) / perPixel, 2), height / 2);
	return canvas;
}

/** @param {View} view */
export function startOverview(view) {
	const { trace } = view, { from, to } = trace.period, left = namesWidth(trace);
	const canvas = /** @type {HTMLCanvasElement} */ (byId("overview"));
	/** @type {(width: number, height: number, theme: string) => HTMLCanvasElement} */
	const paint = (width, height) => paintLoad(trace, width, height);
	const load = remembered(paint);
	const across = () => Math.max(canvas.clientWidth - left, 1);
	const xOf = (/** @type {number} */ time) => left + (time - from) / (to - from) * across();
	/** @param {PointerEvent} event */
	const centre = event => {
		const { shown } = view.state, half = (shown.to - shown.from) / 2;
		const time = from + (event.offsetX - left) / across() * (to - from);

		if (event.buttons & 1)
			show(view, { from: time - half, to: time + half });
	};

	canvas.addEventListener("pointerdown", centre);
	canvas.addEventListener("pointermove", centre);
	view.watch(["shown", "range", "theme"], () => {
		const { context, width, height } = fitCanvas(canvas), { shown, range } = view.state;
		const x = xOf(shown.from), size = Math.max(xOf(shown.to) - x, 2);

		context.fillStyle = colours.page;
		context.fillRect(0, 0, width, height);
		context.drawImage(load(across(), height - 4, colours.page + colours.text), left, 2);
		context.fillStyle = colours.dim;
		context.fillText(`All CPUs, ${duration(to - from)}`, 10, height / 2);
		context.fillStyle = colours.accent;
		if (range)
			context.fillRect(xOf(range.from), 0, Math.max(xOf(range.to) - xOf(range.from), 2), 5);
		context.strokeStyle = colours.text;
		context.lineWidth = 2;
		context.strokeRect(x, 1, size - 1, height - 2);
	});
}
