// SPDX-License-Identifier: GPL-2.0
/* The wake-ups that lead to and from a place. */

/**
 * @param {Trace} trace
 * @param {number} wake
 */
export function wakerPlace(trace, wake) {
	return trace.placeAt(trace.wakes.source(wake), trace.wakes.time[wake]);
}

/**
 * @param {Trace} trace
 * @param {number} wake
 */
export function wokenPlace(trace, wake) {
	return trace.placeAt(trace.wakes.woken[wake], trace.wakes.arrival(wake));
}

/**
 * The wake-up that ended the longest sleep in a call or a span; or -1.
 *
 * @param {Trace} trace
 * @param {Place} place
 */
export function wakeWithin(trace, place) {
	const lane = trace.lanes[place.lane];

	if (!lane || lane.isCpu || place.time === null)
		return -1;
	const period = trace.periodOf(place), sleep = trace.wakes.longestSleep(lane, period);

	return sleep < 0 ? -1 : trace.wakes.ending(lane, sleep, period.from);
}

/**
 * That, or else the last wake-up of the thread before the place; or -1.
 *
 * @param {Trace} trace
 * @param {Place} place
 */
export function wakeBehind(trace, place) {
	const within = wakeWithin(trace, place);

	if (within >= 0 || !place.lane || place.time === null)
		return within;
	return trace.wakes.into(place.lane, { from: 0, to: place.time }).at(-1) ?? -1;
}

/**
 * The wake-ups that a thread made during a call or a span.
 *
 * @param {Trace} trace
 * @param {Place} place
 */
export function wakesAhead(trace, place) {
	if (!place.lane || place.time === null)
		return new Uint32Array();
	return trace.wakes.outOf(place.lane, trace.periodOf(place));
}

/**
 * Where "forwards" leads: to the thread that was woken at this moment, or else the first that
 * is woken from here on. From a CPU, it can also lead to the thread that the CPU ran.
 *
 * @param {Trace} trace
 * @param {Place} place
 */
export function placeAhead(trace, place) {
	const { wakes } = trace, lane = trace.lanes[place.lane], { time } = place;

	if (!lane || time === null)
		return null;
	if (lane.isCpu) {
		const wake = wakes.outOf(0, { from: time, to: time })
			.find(each => wakes.source(each) === lane.number);

		return wake === undefined ? trace.placeAt(trace.otherOf(lane, lane.spanAt(time)), time) :
			wokenPlace(trace, wake);
	}
	const wake = wakes.outOf(lane.number, { from: time, to: time })[0] ??
		wakesAhead(trace, place)[0] ??
		wakes.outOf(lane.number, { from: time, to: Infinity })[0];

	return wake === undefined ? null : wokenPlace(trace, wake);
}
