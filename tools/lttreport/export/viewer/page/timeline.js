// SPDX-License-Identifier: GPL-2.0
/* The timeline: puts its layers together, and keeps its scroll bar and its status in step. */
import { arrowsOf, drawArrows, drawPath } from "ltt/arrows.js";
import { drawAxis, drawMarks, drawNames, drawRange } from "ltt/axis.js";
import { Bars } from "ltt/bars.js";
import { byId, element, fitCanvas } from "ltt/dom.js";
import { count, counted } from "ltt/format.js";
import { BAR, Geometry, PITCH } from "ltt/geometry.js";
import { drawCalls, drawFound, drawGaps, drawOccupants } from "ltt/labels.js";
import { stateName, STATES } from "ltt/lane.js";
import { colours } from "ltt/theme.js";

/**
 * A coloured square and a state's name.
 *
 * @param {number} state
 */
export function stateKey(state) {
	return element("span", { class: "key" },
		element("i", { style: `background: var(--${STATES[state]})` }), stateName(state));
}

export class Timeline {
	/** @param {View} view */
	constructor(view) {
		this.view = view;
		this.canvas = /** @type {HTMLCanvasElement} */ (byId("lanes"));
		this.bars = new Bars();
		this.geometry = new Geometry(view, this.canvas.clientWidth, this.canvas.clientHeight);
		/** @type {ReturnType<typeof arrowsOf>} */
		this.arrows = { own: [], others: [] };
		/** @type {Period?} the range that is being dragged out */
		this.draft = null;
		this.scrolledTo = 0;

		byId("legend").replaceChildren(...STATES.map((_, state) => stateKey(state)));
		byId("scroller").addEventListener("scroll", () => {
			const { scrollTop } = byId("scroller");

			if (scrollTop !== this.scrolledTo)
				view.set({ top: scrollTop / PITCH });
		});
		view.watch([
			"shown", "top", "range", "place", "query", "path", "arrows", "idle", "active", "theme",
		], () => this.draw());
		new ResizeObserver(() => this.draw()).observe(this.canvas);
	}

	/**
	 * @param {CanvasRenderingContext2D} context
	 * @param {Geometry} at
	 */
	drawLanes(context, at) {
		const { view, bars } = this, { trace } = view;
		const top = at.y(at.lanes[0]?.number);

		bars.clear(at.across, (Math.ceil(view.room.rows) + 1) * PITCH);
		for (const lane of at.lanes)
			bars.paint(lane, at.from, at.perPixel, at.y(lane.number) - top, BAR);
		bars.copyTo(context, at.left, top);
		context.save();
		context.font = "11px system-ui, sans-serif";
		for (const lane of at.lanes) {
			(lane.isCpu ? drawOccupants : drawCalls)(context, at, trace, lane);
			if (view.search.active)
				drawFound(context, at, view, lane);
		}
		drawGaps(context, at, trace);
		context.restore();
	}

	/**
	 * @param {CanvasRenderingContext2D} context
	 * @param {Geometry} at
	 * @param {Place} place
	 */
	drawSelection(context, at, place) {
		const { from, to } = this.view.trace.periodOf(place), left = at.nearX(from);

		context.strokeStyle = colours.text;
		context.lineWidth = 2;
		context.strokeRect(left - 1, at.y(place.lane) - 1, at.nearX(to) - left + 2, BAR + 2);
	}

	draw() {
		const { view } = this, { trace, state } = view, range = this.draft ?? state.range;
		const { context, width, height } = fitCanvas(this.canvas);
		const at = this.geometry = new Geometry(view, width, height);

		context.fillStyle = colours.page;
		context.fillRect(0, 0, width, height);
		this.drawLanes(context, at);
		drawPath(context, at, view.path);
		if (state.place)
			this.drawSelection(context, at, state.place);
		this.arrows = arrowsOf(at, view);
		drawArrows(context, this.arrows.others ?? [], colours.dim, 1);
		drawArrows(context, this.arrows.own, colours.text, 2);
		drawNames(context, at, state.place?.lane ?? 0);
		drawAxis(context, at);
		drawMarks(context, at, trace.sheets.marks);
		if (range)
			drawRange(context, at, range);
		this.showStatus(at);
	}

	/** @param {Geometry} at */
	showStatus(at) {
		const { trace, search, path, state } = this.view, scroller = byId("scroller");
		const shown = at.layout.lanes.length - trace.cpus.length, all = trace.threads.length;
		const why = path.length ? `on the critical path of ${trace.lanes[state.path].name}` :
			search.active ? "match" : trace.summary.narrowed ? "pass the filter" : "ran";
		const status = (shown === all ? counted(all, "thread") :
			`${count(shown)} of ${count(all)} threads ${why}${state.active ? ", in view" : ""}`) +
			(this.arrows.others ? "" : " · zoom in for arrows");

		if (byId("status").textContent !== status)
			byId("status").textContent = status;
		byId("spacer").style.height = `${at.layout.lanes.length * PITCH}px`;
		scroller.scrollTop = at.scrolled;
		this.scrolledTo = scroller.scrollTop;
	}
}
