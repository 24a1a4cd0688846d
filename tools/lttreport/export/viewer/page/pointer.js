// SPDX-License-Identifier: GPL-2.0
/* The mouse on the timeline, and on the divider below it. */
import { fit, go, pan, scroll, setRange, show, zoom } from "ltt/actions.js";
import { followArrow } from "ltt/arrows.js";
import { byId } from "ltt/dom.js";
import { AXIS, PITCH } from "ltt/geometry.js";
import { rangeOf } from "ltt/state.js";
import { placeUnder, showTooltip } from "ltt/tooltip.js";

/** @typedef {import("ltt/timeline.js").Timeline} Timeline */

/* A press that moves by fewer pixels is a click. */
const SLACK = 4;
const LINE_PIXELS = 30, PIXELS_TO_DOUBLE = 200;

/**
 * @param {Timeline} timeline
 * @param {MouseEvent} event
 */
function pointOf({ canvas }, event) {
	const box = canvas.getBoundingClientRect();

	return { x: event.clientX - box.left, y: event.clientY - box.top };
}

/**
 * @param {Timeline} timeline
 * @param {{x: number, y: number}} point
 */
function click({ view, geometry, arrows }, { x, y }) {
	const place = placeUnder(view, geometry, x, y);
	/* Arrows cross other lanes. Only the selection's come before what lies beneath. */
	const end = followArrow(view, place && place.call >= 0 ? arrows.own :
		[...arrows.own, ...arrows.others ?? []], x, y);

	if (y < AXIS)
		view.jump({ range: null, page: 0 });
	else if (end)
		go(view, end, true);
	else
		view.jump({ place });
}

/**
 * Follows one press until it is released. Along the axis, or with Shift, it drags out a range.
 *
 * @param {Timeline} timeline
 * @param {PointerEvent} press
 */
function drag(timeline, press) {
	const { view, geometry: at } = timeline, start = pointOf(timeline, press), { top } = view;
	const choosing = press.shiftKey || start.y < AXIS, over = new AbortController();
	const options = { signal: over.signal };
	let moved = false;

	addEventListener("pointermove", event => {
		const { x, y } = pointOf(timeline, event), shift = (start.x - x) * at.perPixel;

		moved = moved || Math.hypot(x - start.x, y - start.y) >= SLACK;
		if (moved && choosing) {
			timeline.draft = rangeOf(view.trace, at.time(start.x), at.time(x));
			timeline.draw();
		} else if (moved) {
			show(view, { from: at.from + shift, to: at.to + shift });
			view.set({ top: Math.max(top + (start.y - y) / PITCH, 0) });
		}
	}, options);
	addEventListener("pointerup", event => {
		over.abort();
		timeline.draft = null;
		if (!moved)
			click(timeline, start);
		else if (choosing)
			setRange(view, at.time(start.x), at.time(pointOf(timeline, event).x));
	}, options);
	addEventListener("pointercancel", () => {
		over.abort();
		timeline.draft = null;
	}, options);
}

/**
 * @param {Timeline} timeline
 * @param {WheelEvent} event
 */
function turnWheel(timeline, event) {
	const { view, geometry: at } = timeline, { x } = pointOf(timeline, event);
	const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS;
	const across = event.deltaX * unit, down = event.deltaY * unit;

	event.preventDefault();
	if (x < at.left)
		scroll(view, down / PITCH);
	else if (event.shiftKey || Math.abs(across) > Math.abs(down))
		pan(view, (across || down) / at.across);
	else
		zoom(view, 2 ** (down / PIXELS_TO_DOUBLE), at.time(x));
}

/**
 * Moves the divider, so that the tables have this share of the window.
 *
 * @param {number} share
 */
export function divide(share) {
	document.body.style.setProperty("--lower", `${100 * Math.max(Math.min(share, 0.75), 0.1)}vh`);
}

/** @param {Timeline} timeline */
export function startPointer(timeline) {
	const { view, canvas } = timeline, divider = byId("divider");
	/** @type {{x: number, y: number}?} */
	let pointer = null;
	const showTip = () => showTooltip(view, timeline.geometry, pointer);

	canvas.addEventListener("pointerdown", event => {
		if (event.button === 0)
			drag(timeline, event);
	});
	canvas.addEventListener("pointermove", event => {
		const point = pointOf(timeline, event);

		pointer = event.buttons ? null : point;
		canvas.style.cursor = point.y < AXIS ? "col-resize" : "";
		showTip();
	});
	canvas.addEventListener("pointerleave", () => {
		pointer = null;
		showTip();
	});
	canvas.addEventListener("dblclick", () => fit(view));
	canvas.addEventListener("wheel", event => turnWheel(timeline, event), { passive: false });
	view.watch(["shown", "top", "query", "path", "idle", "active", "place"], showTip);

	divider.addEventListener("pointerdown", event => divider.setPointerCapture(event.pointerId));
	divider.addEventListener("pointermove", event => {
		if (divider.hasPointerCapture(event.pointerId))
			divide(1 - event.clientY / innerHeight);
	});
}
