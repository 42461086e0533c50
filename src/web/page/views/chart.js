// A line through each interview's average. Each point links to its interview.

import { fill, h, svg } from "../dom.js";
import { date, say, words } from "../words/index.js";
import { RANKS, nearestRank } from "./parts.js";

const HEIGHT = 230;
const MARGIN = { left: 40, right: 14, top: 14, bottom: 36 };

/** Drawn at the width that it gets, so its text is as large on a phone. @param {Progress["history"]} history @param {AbortSignal} signal */
export function chart(history, signal) {
  const frame = h("div", "chart");
  const observer = new ResizeObserver(() => fill(frame, plot(history, frame.clientWidth)));
  observer.observe(frame);
  signal.addEventListener("abort", () => observer.disconnect());
  return frame;
}

/** @param {Progress["history"]} history @param {number} width */
function plot(history, width) {
  const [left, right, last] = [MARGIN.left, width - MARGIN.right, history.length - 1];
  const x = (/** @type {number} */ index) => left + (right - left) * (last ? index / last : 0.5);
  const y = (/** @type {number} */ points) => MARGIN.top + ((20 - points) / 40) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const grid = RANKS.flatMap((rank, index) => {
    const level = y(20 - 10 * index);
    return [svg("line", { x1: left - 14, x2: width, y1: level, y2: level }), svg("text", { x: 4, y: level + 4 }, rank)];
  });
  const day = (/** @type {number} */ index, /** @type {string} */ anchor) =>
    svg("text", { x: x(index), y: HEIGHT - 6, "text-anchor": anchor }, date(history[index].started_at, { dateStyle: "medium" }));
  // Dots that crowd each other would hide the line.
  const radius = Math.min(7, Math.max(1.5, (right - left) / history.length / 3));
  const dots = history.map(({ id, topic_name, started_at, average }, index) => {
    const rank = nearestRank(average);
    const title = svg("title", {}, `${topic_name} · ${date(started_at)} · ${say(words.grade, rank)}`);
    const dot = svg("circle", { cx: x(index), cy: y(average), r: radius, "stroke-width": radius > 4 ? 2 : 0, class: `rank-${rank}` });
    return svg("a", { href: `#/interviews/${id}` }, title, dot);
  });
  return svg(
    "svg",
    { width, height: HEIGHT, role: "group", "aria-label": words.overTime },
    svg("g", { "aria-hidden": "true" }, ...grid, ...(last ? [day(0, "start"), day(last, "end")] : [day(0, "middle")])),
    svg("polyline", { points: history.map(({ average }, index) => `${x(index)},${y(average)}`).join(" ") }),
    ...dots,
  );
}
