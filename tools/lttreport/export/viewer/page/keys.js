// SPDX-License-Identifier: GPL-2.0
/* The keyboard. A key does the same wherever the focus is, except in the search box. */
import * as act from "ltt/actions.js";
import { byId, element } from "ltt/dom.js";
import { nextTheme, showHelp } from "ltt/header.js";
import { divide } from "ltt/pointer.js";
import { TABS } from "ltt/tabs.js";

/** @typedef {import("ltt/panel.js").Panel} Panel */

/** @type {Record<string, string>} */
const SHOWN_AS = {
	ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc",
};
/** @type {Record<string, string>} */
const ALIASES = { "=": "+", w: "+", s: "-", a: "ArrowLeft", d: "ArrowRight", Home: "0" };

/**
 * Each has its keys, what they do, and an action. That gets the index of the key that was
 * pressed, and a step of -1 for the first of two and 1 for the second.
 *
 * @param {View} view
 * @param {Panel} panel
 * @returns {[string, string, (step: 1 | -1, index: number) => void][]}
 */
function bindings(view, panel) {
	const search = /** @type {HTMLInputElement} */ (byId("search"));
	const lowerShare = () => byId("lower").offsetHeight / innerHeight;

	return [
		["+ -", "zoom in, out (also w, s)", step => act.zoom(view, 2 ** step)],
		["ArrowLeft ArrowRight", "move earlier, later (also a, d)",
			step => act.pan(view, step / 5)],
		["0", "show the whole page", () => act.show(view, view.trace.period)],
		["f", "zoom to the selection, or the range", () => act.fit(view)],
		["ArrowUp ArrowDown", "select the lane above, below", step => act.stepLane(view, step)],
		["PageUp PageDown", "scroll the lanes",
			step => act.scroll(view, step * (view.room.rows - 1))],
		[", .", "select the thread's previous, next call", step => act.stepCall(view, step)],
		["b", "go back to the waker", () => act.goBack(view)],
		["g", "go on to the thread that is woken", () => act.goAhead(view)],
		["r", "use the selection, or the view, as the range", () => act.takeRange(view)],
		["[ ]", "begin, end the range at the selection",
			step => act.moveRangeEnd(view, step < 0 ? "from" : "to")],
		["/", "search", () => [search.focus(), search.select()]],
		["N n", "go to the previous, next match", step => act.stepMatch(view, step)],
		["Escape", "clear the selection, then the search, then the range", () => act.clear(view)],
		[TABS.map((_, i) => i + 1).join(" "), "choose a tab",
			(_, index) => act.openTable(view, TABS[index].tables[0].id)],
		["T t", "choose the tab's previous, next table", step => panel.stepTable(step)],
		["k j", "go to the previous, next row or frame", step => panel.stepRow(step)],
		["K J", "show the previous, next page of rows", step => panel.stepPage(step)],
		["h l", "sort by the previous, next column", step => panel.stepSort(step)],
		["o", "reverse the order", () => panel.stepSort(0)],
		["< >", "scroll the table sideways", step => byId("rows").scrollBy(200 * step, 0)],
		["{ }", "make the tables smaller, larger", step => divide(lowerShare() + step / 10)],
		["D", "move the focus to the details", () => byId("details").focus()],
		["c", "draw the selected thread's critical path, or stop", () => act.togglePath(view)],
		["u", "draw all wake-ups, or stop", () => view.set({ arrows: !view.state.arrows })],
		["i", "show idle threads, or stop", () => view.set({ idle: !view.state.idle })],
		["v", "show only the threads that run in view, or stop", () => act.toggleActive(view)],
		["m", "change the theme", () => nextTheme(view)],
		["?", "show these keys", showHelp],
	];
}

/**
 * @param {View} view
 * @param {Panel} panel
 */
export function startKeys(view, panel) {
	const all = bindings(view, panel), help = /** @type {HTMLDialogElement} */ (byId("help"));

	byId("bindings").append(...all.flatMap(([keys, text]) => [
		element("dt", {}, ...keys.split(" ").map(key => element("kbd", {}, SHOWN_AS[key] ?? key))),
		element("dd", {}, text),
	]));
	addEventListener("keydown", event => {
		const key = ALIASES[event.key] ?? event.key;
		const binding = all.find(([keys]) => keys.split(" ").includes(key));
		/* Some layouts need AltGr for brackets, which some systems report as Ctrl and Alt. */
		const isShortcut = (event.ctrlKey || event.altKey || event.metaKey) &&
			!event.getModifierState("AltGraph");
		const scrollsDetails = event.target === byId("details") &&
			/^(Arrow|Page)(Up|Down)$/.test(key);

		if (!binding || isShortcut || scrollsDetails || help.open ||
			event.target === byId("search"))
			return;
		const index = binding[0].split(" ").indexOf(key);

		event.preventDefault();
		if (!key.startsWith("Arrow") && event.target === byId("details"))
			byId("details").blur();
		act.tell("");
		binding[2](index ? 1 : -1, index);
	});
}
