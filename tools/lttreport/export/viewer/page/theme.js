// SPDX-License-Identifier: GPL-2.0
/* Chooses the theme, and hands its colours from the style sheet to those who draw on a canvas. */
import { MIXED, STATES, UNKNOWN } from "ltt/lane.js";

const DARK = matchMedia("(prefers-color-scheme: dark)");
const CONTRAST = matchMedia("(prefers-contrast: more), (forced-colors: active)");

export const colours = {
	page: "", text: "", dim: "", line: "", accent: "", tint: "", found: "", danger: "", path: "",
	/** @type {Uint32Array} by state, each as the four bytes of a pixel */
	pixels: new Uint32Array(MIXED),
};

/** @param {string} theme */
function apply(theme) {
	const root = document.documentElement, auto = theme === "auto";

	root.classList.toggle("dark", auto ? DARK.matches : theme.startsWith("dark"));
	root.classList.toggle("contrast", auto ? CONTRAST.matches : theme.endsWith("contrast"));
	const style = getComputedStyle(root), bytes = new Uint8Array(colours.pixels.buffer);
	const read = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();

	for (const name of Object.keys(colours).filter(key => key !== "pixels"))
		Object.assign(colours, { [name]: read(name) });
	[...STATES, STATES[UNKNOWN]].map(read).forEach((hex, state) => bytes.set(
		[...[1, 3, 5].map(at => parseInt(hex.slice(at, at + 2), 16)), 255], 4 * state));
}

/** @param {View} view */
export function startTheme(view) {
	view.watch(["theme"], () => apply(view.state.theme));
	for (const query of [DARK, CONTRAST])
		query.addEventListener("change", () => view.redraw());
}
