// SPDX-License-Identifier: GPL-2.0
/* Paints states as pixels. A column that holds several states has each one's share, stacked. */
import { BLOCKED, IDLE, MIXED, RUNNABLE, SLOTS, UNKNOWN, UNKNOWN_ON_CPU } from "ltt/lane.js";
import { colours } from "ltt/theme.js";

/* From the bottom. Shares are rounded upwards, so that the briefest work leaves a trace. */
const STACKING = [0, 1, 2, 3, 4, 5, UNKNOWN_ON_CPU, UNKNOWN, RUNNABLE, BLOCKED, IDLE];

export class Bars {
	constructor() {
		this.canvas = document.createElement("canvas");
		this.image = new ImageData(1, 1);
		this.pixels = new Uint32Array();
		this.width = 0;
	}

	/**
	 * @param {number} width
	 * @param {number} height
	 */
	clear(width, height) {
		if (width !== this.image.width || height !== this.image.height) {
			Object.assign(this.canvas, { width, height });
			this.image = new ImageData(width, height);
			this.pixels = new Uint32Array(this.image.data.buffer);
			this.width = width;
		}
		this.pixels.fill(0);
	}

	/**
	 * @param {number} x
	 * @param {number} top
	 * @param {number} height
	 * @param {Float64Array} totals
	 * @param {number} whole the time that fills the height
	 */
	stack(x, top, height, totals, whole) {
		const { pixels, width } = this;
		let sum = 0, filled = 0;

		for (let i = 0; i < STACKING.length; i++) {
			if (!totals[STACKING[i]])
				continue;
			sum += totals[STACKING[i]];
			const colour = colours.pixels[STACKING[i]];
			const level = Math.min(Math.ceil(height * sum / whole - 1e-6), height);

			for (; filled < level; filled++)
				pixels[(top + height - 1 - filled) * width + x] = colour;
		}
	}

	/**
	 * Paints one lane across the whole width.
	 *
	 * @param {Lane} lane
	 * @param {number} from
	 * @param {number} perPixel
	 * @param {number} top
	 * @param {number} height
	 */
	paint(lane, from, perPixel, top, height) {
		const { edges, states } = lane, { pixels, width } = this, totals = new Float64Array(SLOTS);
		let x = Math.max(Math.floor((edges[0] - from) / perPixel), 0), span = lane.spanAfter(from);

		while (x < width && span < states.length) {
			const begin = from + x * perPixel;
			const end = Math.min(Math.floor((edges[span + 1] - from) / perPixel), width);

			if (end > x && edges[span] <= begin && states[span] !== MIXED) {
				for (let y = top; y < top + height; y++)
					pixels.fill(colours.pixels[states[span]], y * width + x, y * width + end);
				x = end;
			} else {
				span = lane.sum(begin, begin + perPixel, totals.fill(0), span);
				this.stack(x++, top, height, totals, perPixel);
			}
		}
	}

	/**
	 * @param {CanvasRenderingContext2D} context
	 * @param {number} x
	 * @param {number} y
	 */
	copyTo(context, x, y) {
		this.canvas.getContext("2d")?.putImageData(this.image, 0, 0);
		context.imageSmoothingEnabled = false;
		context.drawImage(this.canvas, x, y);
	}
}
