// SPDX-License-Identifier: GPL-2.0
/* The top of the page: the search box, the switches, and what the reader must know. */
import {
	find, openTable, show, stepMatch, tell, toggleActive, togglePath, zoom,
} from "ltt/actions.js";
import { button, byId, element } from "ltt/dom.js";
import { commandLine, count, counted, duration, moment, visible } from "ltt/format.js";
import { THEMES } from "ltt/state.js";

/**
 * @param {string} id
 * @param {(Node | string)[]} children
 */
function addNotice(id, ...children) {
	byId("notices").append(element("p", { id }, ...children));
}

/** @param {View} view */
function noteFlaws(view) {
	const { summary: { lost, complete }, gaps } = view.trace;
	const flaws = [
		lost ? `${counted(lost, "event")} ${lost === 1 ? "was" : "were"} lost.` : "",
		complete ? "" : "The trace is incomplete or damaged.",
		gaps.length ? `Nothing is known of ${counted(gaps.length, "gap")}, marked in red.` : "",
	].filter(Boolean);

	if (flaws.length) {
		addNotice("losses", element("b", {}, flaws.join(" ")),
			gaps.length ? button("List the gaps", () => openTable(view, "gaps")) : "");
	}
}

/** @param {Trace} trace */
function noteFilter({ summary, period }) {
	const isPart = period.from > 0 || period.to < summary.duration_ns;

	if (summary.filter.length || isPart) {
		addNotice("filter", element("b", {}, "This page is filtered."), [
			summary.filter.length ? `It has only ${visible(commandLine(summary.filter))}.` : "",
			isPart ? `It covers ${moment(period.from)} to ${moment(period.to)} of a trace of ${
				duration(summary.duration_ns)}.` : "",
		].join(" "));
	}
}

/** @param {View} view */
function noteMerging(view) {
	const { trace } = view,
		{ limit, shortest_span_ns: span, shortest_call_ns: call } = trace.summary;
	const command = element("code");

	addNotice("merged", element("b", {}, "This page is merged."),
		`It has over ${count(limit)} events. Neighbouring spans within ${duration(span)} are ` +
		`merged, calls shorter than ${duration(call)} are left out, and so are arrows and ` +
		"critical paths.");
	addNotice("remake", "Zoom in or choose a range, and this makes a page of it:", command);
	view.watch(["shown", "range"], () => {
		const period = view.state.range ?? view.state.shown;

		command.textContent = `${visible(trace.command("html", period))} -o window.html`;
	});
}

function showNotes() {
	const notes = byId("notes");

	notes.hidden = false;
	if (notes.firstElementChild) {
		byId("notices").append(element("details", {}, element("summary", {},
			element("b", {}, `${counted(notes.children.length, "note")}: `),
			notes.firstElementChild.textContent ?? ""), notes));
	} else {
		notes.remove();
	}
}

/** @param {View} view */
function startSearch(view) {
	const box = /** @type {HTMLInputElement} */ (byId("search"));

	box.addEventListener("input", () => find(view, box.value));
	box.addEventListener("keydown", event => {
		if (event.key !== "Enter" && event.key !== "Escape")
			return;
		/* Escape would also empty the box. */
		event.preventDefault();
		box.blur();
		if (event.key === "Enter")
			stepMatch(view, event.shiftKey ? -1 : 1);
	});
	view.watch(["query"], () => {
		const found = view.search.active && view.search.found();

		if (box.value !== view.state.query)
			box.value = view.state.query;
		byId("found").textContent = found ? `${counted(found.list.length, "call")}, ${
			counted(Array.from(found.lanes).filter(lane => !lane.isCpu).length, "thread")}` : "";
	});
}

/** @param {View} view */
export function nextTheme(view) {
	view.set({ theme: THEMES[(THEMES.indexOf(view.state.theme) + 1) % THEMES.length] });
	tell(`Theme: ${view.state.theme}`);
}

export function showHelp() {
	/** @type {HTMLDialogElement} */ (byId("help")).showModal();
}

/** @param {View} view */
export function startHeader(view) {
	const { trace } = view;
	/** @type {Record<string, () => void>} */
	const acts = {
		"zoom-in": () => zoom(view, 1 / 2),
		"zoom-out": () => zoom(view, 2),
		"zoom-all": () => show(view, trace.period),
		arrows: () => view.set({ arrows: !view.state.arrows }),
		path: () => togglePath(view),
		idle: () => view.set({ idle: !view.state.idle }),
		active: () => toggleActive(view),
		theme: () => nextTheme(view),
		keys: showHelp,
	};

	byId("title").textContent = document.title;
	byId("size").textContent = `${counted(trace.summary.events, "event")} in ${
		duration(trace.period.to - trace.period.from)}`;
	noteFlaws(view);
	noteFilter(trace);
	if (trace.merged)
		noteMerging(view);
	showNotes();
	startSearch(view);
	addEventListener("pointerdown", () => tell(""));
	for (const [id, act] of Object.entries(acts))
		byId(id).addEventListener("click", act);
	view.watch(["arrows", "path", "idle", "active"], () => {
		for (const id of /** @type {const} */ (["arrows", "path", "idle", "active"]))
			byId(id).setAttribute("aria-pressed", String(Boolean(view.state[id])));
	});
}
