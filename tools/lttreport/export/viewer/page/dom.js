// SPDX-License-Identifier: GPL-2.0
/* Making and finding elements. Text from a trace only ever becomes a text node. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
	const made = document.createElement(tag);

	for (const [name, value] of Object.entries(attributes))
		made.setAttribute(name, value);
	made.append(...children);
	return made;
}

/**
 * @param {Node | string} label
 * @param {() => void} act
 * @param {Record<string, string>} attributes
 */
export function button(label, act, attributes = {}) {
	const made = element("button", { type: "button", ...attributes }, label);

	made.addEventListener("click", act);
	return made;
}

/** @param {string} id */
export function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Replaces the children of @parent. A control that had the focus hands it to its successor,
 * which is the one with the same data-key.
 *
 * @param {HTMLElement} parent
 * @param {(Node | string)[]} children
 */
export function refill(parent, children) {
	const focused = document.activeElement;
	const key = parent.contains(focused) && focused?.getAttribute("data-key");

	parent.replaceChildren(...children);
	if (key)
		/** @type {HTMLElement?} */ (parent.querySelector(`[data-key="${key}"]`))?.focus();
}

/**
 * Gives a canvas the pixels of its box, and a context that counts in CSS pixels.
 *
 * @param {HTMLCanvasElement} canvas
 */
export function fitCanvas(canvas) {
	const { clientWidth: width, clientHeight: height } = canvas;
	const [across, down] = [width, height].map(size => Math.round(size * devicePixelRatio));
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

	if (canvas.width !== across || canvas.height !== down)
		Object.assign(canvas, { width: across, height: down });
	context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
	context.font = "12px system-ui, sans-serif";
	context.textBaseline = "middle";
	return { context, width, height };
}
