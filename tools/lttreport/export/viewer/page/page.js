// SPDX-License-Identifier: GPL-2.0
/*
 * The timeline. Each track has running totals of its states, so the shares in
 * a pixel are the difference of two look-ups, and drawing costs the same
 * however many segments are in view. Times are ns since the trace began.
 */
"use strict";

const AXIS = 24, PITCH = 22, BAR = 18, MIXED = -1, MIN_SPAN = 200;

const $ = id => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const states = data.states, canvas = $("plot"), viewport = $("viewport");
/* A host's name makes the tracks' longer. */
const LEFT = data.tracks.reduce((left, t) => Math.max(left, Math.min(7 * t.name.length, 400)), 170);
const rgb = states.map(({ colour }) =>
	[1, 3, 5].map(at => parseInt(colour.slice(at, at + 2), 16)));
const view = { from: data.from, to: data.to, tracks: data.tracks, due: false };

/* Done when a track first comes into view. */
function unpack(track) {
	if (track.times)
		return;
	const times = [track.begin], labels = [], totals = states.map(() => 0);
	const raw = track.segments;

	for (let at = 0; at < raw.length;) {
		const length = raw[at++], label = raw[at++], state = raw[at++];
		const shares = state === MIXED ? raw.slice(at, at += states.length) :
			states.map((_, i) => +(i === state));
		const whole = shares.reduce((a, b) => a + b);

		for (const share of shares)
			totals.push(totals[totals.length - states.length] + length * share / whole);
		times.push(times[times.length - 1] + length);
		labels.push(label);
	}
	Object.assign(track, { times, labels, totals: Float64Array.from(totals), segments: null });
}

/* The segment that holds the time, or the nearest one. */
function segmentAt(track, time) {
	let low = 0, high = track.labels.length - 1;

	while (low < high) {
		const middle = (low + high + 1) >> 1;

		if (track.times[middle] <= time)
			low = middle;
		else
			high = middle - 1;
	}
	return low;
}

function totalsAt(track, time, out) {
	const i = segmentAt(track, time), { times, totals } = track;
	const part = Math.min(Math.max((time - times[i]) / (times[i + 1] - times[i]), 0), 1);

	for (let s = 0, at = i * states.length; s < states.length; s++, at++)
		out[s] = totals[at] + part * (totals[at + states.length] - totals[at]);
	return out;
}

const plotWidth = () => Math.max(canvas.clientWidth - LEFT, 1);
const timeAt = x => view.from + (x - LEFT) * (view.to - view.from) / plotWidth();
const xOf = time => LEFT + (time - view.from) * plotWidth() / (view.to - view.from);

function duration(ns) {
	const [unit, size] = [["s", 1e9], ["ms", 1e6], ["\u00b5s", 1e3]].find(u => ns >= u[1]) ??
		["ns", 1];

	return `${+(ns / size).toPrecision(3)} ${unit}`;
}

function drawBar(context, track, top, ratio) {
	const width = Math.round(plotWidth() * ratio), height = Math.round(BAR * ratio);
	const image = context.createImageData(width, height), pixels = image.data;
	const step = (view.to - view.from) / width;
	let before = totalsAt(track, view.from, []), after = [];

	for (let x = 0; x < width; x++, [before, after] = [after, before]) {
		totalsAt(track, view.from + (x + 1) * step, after);
		for (let s = 0, y = 0, sum = 0; s < states.length; s++) {
			sum += after[s] - before[s];
			for (const end = Math.min(Math.round(sum / step * height), height); y < end; y++) {
				const at = 4 * ((height - 1 - y) * width + x);

				pixels[at] = rgb[s][0];
				pixels[at + 1] = rgb[s][1];
				pixels[at + 2] = rgb[s][2];
				pixels[at + 3] = 255;
			}
		}
	}
	context.putImageData(image, Math.round(LEFT * ratio), Math.round(top * ratio));
}

/* Looks only at a segment every few pixels, which finds all that are wide enough. */
function drawLabels(context, track, top) {
	for (let x = LEFT, last = -1; x < canvas.clientWidth; x += 12) {
		const i = segmentAt(track, timeAt(x)), text = data.labels[track.labels[i]];
		const from = Math.max(xOf(track.times[i]), LEFT);
		const width = Math.min(xOf(track.times[i + 1]), canvas.clientWidth) - from;

		if (i !== last && text && width > 20 && context.measureText(text).width + 8 < width) {
			context.strokeText(text, from + 4, top + 13);
			context.fillText(text, from + 4, top + 13);
		}
		last = i;
	}
}

function drawAxis(context) {
	const least = (view.to - view.from) * 110 / plotWidth();
	const power = Math.max(10 ** Math.floor(Math.log10(least)), 1);
	const step = power * [1, 2, 5, 10].find(n => n * power >= least);
	const decimals = Math.max(9 - Math.floor(Math.log10(step)), 0);

	context.clearRect(0, 0, canvas.clientWidth, AXIS);
	for (let time = Math.ceil(view.from / step) * step; time < view.to; time += step) {
		context.fillRect(Math.round(xOf(time)), 6, 1, AXIS - 8);
		context.fillText(`${(time / 1e9).toFixed(decimals)} s`, xOf(time) + 4, 15);
	}
}

function draw() {
	const ratio = window.devicePixelRatio, context = canvas.getContext("2d");

	view.due = false;
	$("extent").style.height = `${AXIS + view.tracks.length * PITCH}px`;
	canvas.style.height = `${viewport.clientHeight}px`;
	canvas.width = Math.round(canvas.clientWidth * ratio);
	canvas.height = Math.round(viewport.clientHeight * ratio);
	context.scale(ratio, ratio);
	Object.assign(context, {
		font: "12px system-ui, sans-serif", fillStyle: "#222",
		strokeStyle: "#fffd", lineWidth: 3, lineJoin: "round",
	});

	for (let row = Math.floor(viewport.scrollTop / PITCH); row < view.tracks.length; row++) {
		const track = view.tracks[row], top = AXIS + row * PITCH - viewport.scrollTop;

		if (top > viewport.clientHeight)
			break;
		unpack(track);
		context.fillText(track.name, 8, top + 13, LEFT - 16);
		drawBar(context, track, top, ratio);
		drawLabels(context, track, top);
	}
	drawAxis(context);

	const span = view.to - view.from;

	$("range").textContent = `${duration(span)} from ${(view.from / 1e9).toFixed(6)} s`;
	if (data.quantum > 3 * span / plotWidth())
		$("range").textContent += `; merged below ${duration(data.quantum)}, ` +
			"so use --begin and --end for more detail";
}

function redraw() {
	if (!view.due)
		requestAnimationFrame(draw);
	view.due = true;
}

function show(from, span) {
	span = Math.min(Math.max(span, MIN_SPAN), data.to - data.from);
	view.from = Math.min(Math.max(from, data.from), data.to - span);
	view.to = view.from + span;
	redraw();
}

function zoom(factor, around = (view.from + view.to) / 2) {
	const old = view.to - view.from, span = Math.max(old * factor, MIN_SPAN);

	show(around - (around - view.from) * span / old, span);
}

const pan = part => show(view.from + part * (view.to - view.from), view.to - view.from);
const reset = () => show(data.from, data.to - data.from);

function describe(track, x) {
	const from = timeAt(x), to = timeAt(x + 1);
	const i = segmentAt(track, from), { times } = track;

	if (to <= times[0] || from >= times[times.length - 1])
		return "";
	/* The whole segment, unless the pixel holds several. */
	const alone = times[i] <= from && to <= times[i + 1];
	const [begin, end] = alone ? [times[i], times[i + 1]] : [from, to];
	const before = totalsAt(track, begin, []), after = totalsAt(track, end, []);
	const label = alone ? data.labels[track.labels[i]] : "";

	return [
		track.name + (label && `: ${label}`),
		`${duration(end - begin)} from ${(begin / 1e9).toFixed(9)} s`,
		...states.map(({ name }, s) => [name, after[s] - before[s]])
			.filter(([, ns]) => ns >= 0.5).map(([name, ns]) => `${name}  ${duration(ns)}`),
	].join("\n");
}

const pointerX = event => event.clientX - canvas.getBoundingClientRect().left;

function hover(event) {
	const y = event.clientY - canvas.getBoundingClientRect().top, tip = $("tip");
	const track = view.tracks[Math.floor((y - AXIS + viewport.scrollTop) / PITCH)];

	tip.textContent = track?.times && y >= AXIS && pointerX(event) >= LEFT ?
		describe(track, pointerX(event)) : "";
	tip.hidden = !tip.textContent;
	tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
	tip.style.top = `${event.clientY + 14}px`;
}

function listen() {
	const keys = {
		"+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2), "0": reset,
		ArrowLeft: () => pan(-0.2), ArrowRight: () => pan(0.2),
	};
	let grabbed = null;

	/* Over the names, the wheel scrolls as usual. */
	canvas.addEventListener("wheel", event => {
		if (pointerX(event) < LEFT)
			return;
		event.preventDefault();
		zoom(1.003 ** (event.deltaY * (event.deltaMode ? 30 : 1)), timeAt(pointerX(event)));
		pan(event.deltaX / plotWidth());
	}, { passive: false });
	canvas.addEventListener("pointerdown", event => { grabbed = event.clientX; });
	addEventListener("pointerup", () => { grabbed = null; });
	addEventListener("pointermove", event => {
		if (grabbed === null)
			return;
		pan((grabbed - event.clientX) / plotWidth());
		grabbed = event.clientX;
	});
	canvas.addEventListener("pointermove", hover);
	canvas.addEventListener("pointerleave", () => { $("tip").hidden = true; });
	viewport.addEventListener("keydown", event => event.ctrlKey || keys[event.key]?.());
	viewport.addEventListener("scroll", redraw);
	addEventListener("resize", redraw);
	$("zoom-in").onclick = keys["+"];
	$("zoom-out").onclick = keys["-"];
	$("reset").onclick = reset;
	$("filter").oninput = () => {
		view.tracks = data.tracks.filter(t => t.cpu || t.name.includes($("filter").value));
		redraw();
	};
}

function furnish() {
	const sections = [...document.querySelectorAll("section")];

	for (const { name, colour } of states) {
		const item = $("legend").appendChild(document.createElement("span"));

		item.appendChild(document.createElement("i")).style.background = colour;
		item.append(name);
	}
	for (const section of sections) {
		const tab = $("tabs").appendChild(document.createElement("button"));

		tab.textContent = section.id;
		tab.onclick = () => sections.forEach((other, i) => {
			other.hidden = other !== section;
			$("tabs").children[i].setAttribute("aria-pressed", !other.hidden);
		});
	}
	$("tabs").firstChild.click();
}

furnish();
listen();
draw();
