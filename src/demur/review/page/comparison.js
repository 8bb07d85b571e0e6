// Before and after a retraining.

import { title } from "./bot.js";
import { el, isolated } from "./dom.js";
import { count, percent } from "./words.js";

// The direction is 1 where more is better.
const ACCURACY = ["accuracy", "Best guesses that are right", 1];
const FIGURES = [
  ["served", "Requests answered rightly", 1],
  ["wrong", "Answers that are wrong", -1],
  ACCURACY,
];

function change(before, after, direction) {
  if (before === null || after === null) return null;
  const points = Math.round(100 * after) - Math.round(100 * before);
  if (!points) return el("small", {}, "same");
  const name = { 1: "small.better", 0: "small", "-1": "small.worse" }[Math.sign(points * direction)];
  return el(name, {}, `${points > 0 ? "▲" : "▼"} ${count(Math.abs(points), "point")}`);
}

/** A share before and after. Null is a share of nothing, and undefined was not measured. */
function figure(name, before, after, direction) {
  const shown = (share) => (share === null ? "none" : percent(share));
  const old = before !== undefined && el("span", {}, shown(before), " → ");
  const values = el("dd", {}, old, el("b", {}, shown(after)));
  const difference = el("dd", {}, change(before ?? null, after, direction));
  return el("div", {}, el("dt", {}, name), values, difference);
}

/** More answers are no gain if they are wrong, so this figure has no colour. */
export function answeredShare(answered) {
  if (!answered) return null;
  const { rows, before, after } = answered;
  return [
    el("p.caption", {}, `On a random sample of ${count(rows, "message")}, against the served model`),
    el("dl.comparison", {}, figure("Messages that get an answer", before, after, 0)),
  ];
}

export function comparison({ before, after, basis, is_picked, answered, new_intents }) {
  const row = ([key, name, direction]) => figure(name, before?.[key], after[key], direction);
  const names = new_intents.map((intent, index) => [index ? ", " : "", isolated(title(intent))]);
  const caption = is_picked ? "On the hard messages that were labelled" : "On labelled messages";
  // Hard messages seldom get an answer, and one wrong answer of three would read as 33%.
  const figures = is_picked ? [ACCURACY] : FIGURES;
  return [
    after && [el("p.caption", {}, caption), el("dl.comparison", {}, figures.map(row))],
    basis ? el("p.note", {}, basis) : null,
    answeredShare(answered),
    names.length > 0 && el("p", {}, "New intents, for which the bot needs a reply: ", names, "."),
  ];
}
