// The conversation: send a question, and follow the server's events.
import { element, resultView, stepsView } from "./views.js";

const HISTORY_KEPT = 6;
const byId = (id) => document.getElementById(id);
let history = [];
let underWay = null;

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (unread + chunk.value).split("\n\n");
    unread = blocks.pop();
    for (const block of blocks) {
      const [name, data] = block.split("\n");
      yield [name.slice("event: ".length), JSON.parse(data.slice("data: ".length))];
    }
  }
}

async function ask(question, onStep, signal) {
  const token = byId("token").value;
  const response = await fetch("ask", {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ question, history, stream: true }),
    signal,
  });
  byId("token").hidden = response.status !== 401;
  if (response.status === 401) throw new Error("This server needs its access token. Enter it below, and ask again.");
  if (!response.ok) throw new Error((await response.json()).error);
  for await (const [name, data] of eventsOf(response)) {
    if (name === "error") throw new Error(data.error);
    if (name === "result") return data;
    onStep(data);
  }
  throw new Error("The connection was lost. Ask again.");
}

byId("ask").addEventListener("submit", async (event) => {
  event.preventDefault();
  const question = byId("question").value.trim();
  if (!question || underWay) return;
  const steps = [];
  const progress = element("div", {}, stepsView(steps, false));
  const turn = element("article", {}, element("h2", {}, question), progress);
  byId("welcome").hidden = true;
  byId("conversation").append(turn);
  byId("question").value = "";
  byId("send").disabled = true;
  underWay = new AbortController();
  turn.scrollIntoView({ block: "nearest" });
  try {
    const onStep = (step) => {
      steps.push(step);
      progress.replaceChildren(stepsView(steps, false));
    };
    const result = await ask(question, onStep, underWay.signal);
    progress.replaceChildren(stepsView(result.trace, true));
    turn.append(...resultView(result));
    history = [...history, { role: "user", content: question }, { role: "assistant", content: result.answer }];
    history = history.slice(-HISTORY_KEPT);
  } catch (error) {
    progress.replaceChildren(stepsView(steps, true), element("p", { class: "warning", role: "alert" }, error.message));
    if (error.name !== "AbortError") byId("question").value ||= question;
  }
  underWay = null;
  byId("send").disabled = false;
  turn.scrollIntoView({ block: "nearest" });
  byId(byId("token").hidden ? "question" : "token").focus();
});

byId("restart").addEventListener("click", () => {
  underWay?.abort();
  history = [];
  byId("welcome").hidden = false;
  byId("conversation").replaceChildren(byId("welcome"));
  byId("question").focus();
});
