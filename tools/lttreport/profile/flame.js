// SPDX-License-Identifier: GPL-2.0
// Zooming in the flame graph. Each frame is an inner <svg>, placed in percent.
"use strict";

const root = document.documentElement;
const frames = new Map();

for (const frame of root.querySelectorAll("svg"))
	frames.set(frame, ["x", "width"].map(name => parseFloat(frame.getAttribute(name))));

root.addEventListener("click", event => {
	const [left, span] = frames.get(event.target.closest("svg")) ?? [0, 100];

	for (const [frame, [x, width]] of frames) {
		const from = Math.max(0, (x - left) / span);
		const to = Math.min(1, (x + width - left) / span);

		frame.setAttribute("x", `${100 * from}%`);
		frame.setAttribute("width", `${100 * Math.max(0, to - from)}%`);
	}
});
