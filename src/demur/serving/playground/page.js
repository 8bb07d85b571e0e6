"use strict";

const MAX_BARS = 5;
const byId = (id) => document.getElementById(id);
const nameOf = (intent) => String(intent ?? "(unknown)");
let latest = 0;

// Strings become text nodes, so nothing that a user wrote is ever parsed as HTML.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

async function call(path, body) {
  // An address with a password in it may not be the base of a request.
  const address = new URL(path, location.origin + location.pathname);
  const response = await fetch(address, body && { method: "POST", body: JSON.stringify(body) });
  const content = await response.json();
  if (!response.ok) throw new Error(content.detail);
  return content;
}

async function describeModel() {
  const model = await call("v1/model");
  const budget = Number((100 * model.policy.max_error).toPrecision(4));
  const basis = model.policy.guaranteed ? "guaranteed" : "estimated";
  byId("model").textContent = `${model.intents.length} intents, ${basis} error budget ${budget}%`;
  return model;
}

function reply({ action, intent, options }) {
  if (action === "answer") return [element("bdi", nameOf(intent))];
  if (action === "fallback") return ["No intent is likely enough. Hand over, or ask to rephrase."];
  const before = (index) => (index === 0 ? "" : index < options.length - 1 ? ", " : " or ");
  const listed = options.flatMap((option, index) => [before(index), element("bdi", nameOf(option))]);
  return ["Did you mean ", ...listed, "?"];
}

function bar({ intent, probability }) {
  const track = element("div", element("div"));
  track.className = intent === null ? "track unknown" : "track";
  track.firstChild.style.width = `${100 * probability}%`;
  const figure = element("span", `${(100 * probability).toFixed(1)}%`);
  return element("li", element("bdi", nameOf(intent)), figure, track);
}

function example({ text, intent, similarity }) {
  const figure = element("span", similarity.toFixed(2));
  return element("li", element("bdi", text), figure, element("small", nameOf(intent)));
}

function show(decision) {
  byId("action").textContent = byId("action").className = decision.action;
  byId("reply").replaceChildren(...reply(decision));
  const unknown = { intent: null, probability: decision.unknown_probability };
  const outcomes = [...decision.ranking.slice(0, MAX_BARS), unknown];
  byId("bars").replaceChildren(...outcomes.sort((a, b) => b.probability - a.probability).map(bar));
  byId("examples").replaceChildren(...(decision.examples ?? []).map(example));
  byId("no-examples").hidden = "examples" in decision;
}

function settle(problem) {
  byId("error").textContent = problem ? `That did not work: ${problem.message}` : "";
  byId("result").hidden = byId("verdict").hidden = Boolean(problem);
}

document.querySelector("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const [turn, text] = [++latest, byId("message").value];
  try {
    // The model may have been replaced since the last message.
    const decision = await call("v1/predict", { text, explain: (await describeModel()).has_examples });
    if (turn !== latest) return;
    settle();
    show(decision);
  } catch (problem) {
    if (turn === latest) settle(problem);
  }
});

describeModel().catch(settle);
