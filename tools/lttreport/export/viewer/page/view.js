// SPDX-License-Identifier: GPL-2.0
/*
 * The one state that every part of the page shows, and what follows from it. A part changes it
 * with set(), and is drawn again in the next frame if a key that it watches has changed.
 */
import { pathOf } from "ltt/critical.js";
import { onCpu } from "ltt/lane.js";
import { remembered } from "ltt/rows.js";
import { Search } from "ltt/search.js";
import { readState, writeState } from "ltt/state.js";

/* Browsers refuse a page that changes its URL much more often. */
const URL_INTERVAL_MS = 120;

/**
 * The lanes of the timeline. CPUs are always among them, and so is the lane that is selected.
 *
 * @param {Trace} trace
 * @param {Search} search
 * @param {ReturnType<typeof pathOf>} path
 * @param {boolean} idle
 * @param {Period?} activeIn
 * @param {number} selected
 */
function chooseLanes(trace, search, path, idle, activeIn, selected) {
	const onPath = new Set(path.map(step => step.lane));
	/** @param {Lane} lane */
	const isWanted = lane => {
		if (path.length && !onPath.has(lane.number))
			return false;
		if (activeIn && !onCpu(lane.totals(activeIn)))
			return false;
		if (search.active)
			return search.found().lanes.has(lane);
		return path.length || (lane.selected && (lane.ran || idle || trace.summary.narrowed));
	};
	const lanes = trace.ordered.filter(lane =>
		lane.isCpu || lane.number === selected || isWanted(lane));

	return { lanes, rows: new Map(lanes.map((lane, row) => [lane.number, row])) };
}

export class View {
	/** @param {Trace} trace */
	constructor(trace) {
		this.trace = trace;
		this.state = readState(trace, location.hash);
		/* The size of the timeline, which tells it: pixels across its bars, and lanes. */
		this.room = { width: 1000, rows: 1 };

		/** @type {{keys: (keyof State)[], draw: () => void, seen: State?}[]} */
		this.parts = [];
		this.frame = 0;
		this.urlTimer = 0;
		this.urlIsStale = false;
		this.isJump = false;

		/** @type {(query: string) => Search} */
		const search = query => new Search(trace, query);

		this.searchFor = remembered(search);
		this.pathFor = remembered(pathOf);
		this.lanesFor = remembered(chooseLanes);
		addEventListener("hashchange", () => {
			this.state = readState(trace, location.hash);
			this.urlIsStale = false;
			this.schedule();
		});
		addEventListener("resize", () => this.redraw());
	}

	get search() {
		return this.searchFor(this.state.query);
	}

	get path() {
		return this.pathFor(this.trace, this.state.path);
	}

	get layout() {
		const { idle, active, shown, place } = this.state;

		return this.lanesFor(this.trace, this.search, this.path, idle, active ? shown : null,
			place?.lane ?? 0);
	}

	/* As state.top, but within the lanes that there are now. */
	get top() {
		return Math.max(Math.min(this.state.top, this.layout.lanes.length - this.room.rows), 0);
	}

	/** @param {Partial<State>} change */
	set(change) {
		this.state = { ...this.state, ...change };
		this.urlIsStale = true;
		this.schedule();
	}

	/**
	 * A change from which the browser's Back button returns.
	 *
	 * @param {Partial<State>} change
	 */
	jump(change) {
		this.isJump = true;
		this.set(change);
	}

	/**
	 * @param {(keyof State)[]} keys
	 * @param {() => void} draw
	 */
	watch(keys, draw) {
		this.parts.push({ keys, draw, seen: null });
	}

	/* For when sizes or colours have changed. */
	redraw() {
		for (const part of this.parts)
			part.seen = null;
		this.schedule();
	}

	schedule() {
		this.frame = this.frame || requestAnimationFrame(() => this.draw());
	}

	draw() {
		for (const part of this.parts) {
			const { seen } = part;

			if (!seen || part.keys.some(key => seen[key] !== this.state[key]))
				part.draw();
			part.seen = this.state;
		}
		this.frame = 0;
		if (!this.urlTimer)
			this.writeUrl();
	}

	writeUrl() {
		this.urlTimer = 0;
		if (!this.urlIsStale)
			return;
		history[this.isJump ? "pushState" : "replaceState"](null, "",
			writeState(this.trace, this.state));
		this.urlIsStale = this.isJump = false;
		this.urlTimer = setTimeout(() => this.writeUrl(), URL_INTERVAL_MS);
	}
}
