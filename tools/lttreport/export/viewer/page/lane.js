// SPDX-License-Identifier: GPL-2.0
/*
 * A thread or a CPU, with its states over time.
 *
 * Its spans follow one another with no hole. The coarse level above them has running totals at
 * every 32nd span. So the time in each state costs about the same for a pixel, a range or the
 * whole trace, however many spans lie in it.
 */
import { visible } from "ltt/format.js";
import { firstWhere } from "ltt/rows.js";

/* As enum state, with the names that the commands' JSON has. */
export const STATES = [
	"user", "syscall", "fault", "irq", "softirq", "other_kernel", "runnable", "blocked",
	"unknown", "idle",
];
export const RUNNABLE = 6, BLOCKED = 7, UNKNOWN = 8, IDLE = 9;
/* Unknown time that a thread spent on a CPU. It has a slot of its own in totals. */
export const UNKNOWN_ON_CPU = 10, SLOTS = 11;
/* A merged segment, which has a share of each state. */
export const MIXED = 11;

const BLOCK = 32, SHARES = 1000;

/** @param {number} state */
export function stateName(state) {
	if (state === MIXED)
		return "merged";
	return STATES[state === UNKNOWN_ON_CPU ? UNKNOWN : state].replace("_", " ");
}

/** @param {ArrayLike<number>} totals */
export function onCpu(totals) {
	let sum = totals[UNKNOWN_ON_CPU];

	for (let state = 0; state < RUNNABLE; state++)
		sum += totals[state];
	return sum;
}

/**
 * The time in each of STATES.
 *
 * @param {ArrayLike<number>} totals
 */
export function byState(totals) {
	return STATES.map((_, state) =>
		totals[state] + (state === UNKNOWN ? totals[UNKNOWN_ON_CPU] : 0));
}

const NO_EDGES = new Float64Array(1), NO_STATES = new Uint8Array(), NO_ROWS = new Uint32Array();

export class Lane {
	/**
	 * @param {Sheet} sheet
	 * @param {number} row
	 * @param {Summary} summary
	 */
	constructor(sheet, row, summary) {
		const number = (/** @type {string} */ name) => sheet.number(name, row);

		this.number = row + 1;
		this.hostNumber = number("host");
		this.host = summary.hosts[this.hostNumber];
		this.cpu = number("cpu");
		this.isCpu = this.cpu >= 0;
		this.serial = number("serial");
		this.tid = number("tid");
		this.firstTid = number("first_tid");
		this.comm = sheet.text("comm", row) ?? "";
		this.process = number("process");
		this.pid = number("pid") < 0 ? null : number("pid");
		this.processComm = sheet.text("process_comm", row);
		this.kernel = number("kernel");
		this.selected = Boolean(number("selected"));
		this.begin = number("begin");
		this.end = number("end");
		this.firstSpan = number("first_span");
		this.lastStep = number("last_step");
		this.name = visible((summary.several ? `${this.host.name}: ` : "") +
			(this.isCpu ? `CPU ${this.cpu}` : `${this.comm || "?"} ${this.tid}`));

		/* Span n lasts from edges[n] to edges[n + 1]. */
		this.edges = NO_EDGES;
		this.states = NO_STATES;
		/* The lane of a thread's CPU or of a CPU's thread. In a merged page, a segment's row. */
		this.others = NO_ROWS;
		/** @type {Numbers[]} by state and then by segment */
		this.shares = [];
		/** @type {Float64Array?} */
		this.coarse = null;
		this.ran = false;
	}

	/** @param {number} spans */
	reserve(spans) {
		this.edges = new Float64Array(spans + 1);
		this.edges[0] = this.firstSpan;
		this.states = new Uint8Array(spans);
		this.others = new Uint32Array(spans);
	}

	/**
	 * The first span that ends after @time, or else their count.
	 *
	 * @param {number} time
	 */
	spanAfter(time, low = 0) {
		return firstWhere(this.states.length, span => this.edges[span + 1] > time, low);
	}

	/**
	 * The span that holds @time, or -1.
	 *
	 * @param {number} time
	 */
	spanAt(time) {
		const span = this.spanAfter(time);

		return span < this.states.length && this.edges[span] <= time ? span : -1;
	}

	/**
	 * @param {number} span
	 * @param {number} length of the part of it that counts
	 * @param {Float64Array} totals
	 */
	addSpan(span, length, totals) {
		if (this.states[span] !== MIXED) {
			totals[this.states[span]] += length;
			return;
		}
		for (let state = 0; state < STATES.length; state++)
			totals[state] += length * this.shares[state][this.others[span]] / SHARES;
	}

	makeCoarse() {
		const { edges, states } = this, totals = new Float64Array(SLOTS);
		const coarse = new Float64Array((Math.floor(states.length / BLOCK) + 1) * SLOTS);

		for (let span = 0; span < states.length;) {
			this.addSpan(span, edges[span + 1] - edges[span], totals);
			if (++span % BLOCK === 0)
				coarse.set(totals, span / BLOCK * SLOTS);
		}
		return this.coarse = coarse;
	}

	/**
	 * Adds the time in each state to @totals. Returns spanAfter(@to), or the one before.
	 *
	 * @param {number} from
	 * @param {number} to
	 * @param {Float64Array} totals
	 */
	sum(from, to, totals, span = this.spanAfter(from)) {
		const { edges } = this, spans = this.states.length;

		for (; span < spans && edges[span] < to; span++) {
			if (span % BLOCK === 0 && span + BLOCK < spans && edges[span] >= from &&
			    edges[span + BLOCK] <= to) {
				const coarse = this.coarse ?? this.makeCoarse(), first = span / BLOCK;
				let last = first + 1;

				for (let step = 1 << 20; step; step >>= 1) {
					if ((last + step) * BLOCK < spans && edges[(last + step) * BLOCK] <= to)
						last += step;
				}
				for (let slot = 0; slot < SLOTS; slot++)
					totals[slot] += coarse[last * SLOTS + slot] - coarse[first * SLOTS + slot];
				span = last * BLOCK;
			}
			this.addSpan(span, Math.min(edges[span + 1], to) - Math.max(edges[span], from), totals);
			if (edges[span + 1] > to)
				break;
		}
		return span;
	}

	/** @param {Period} period */
	totals({ from, to }) {
		const totals = new Float64Array(SLOTS);

		if (from < to)
			this.sum(from, to, totals);
		return totals;
	}
}
