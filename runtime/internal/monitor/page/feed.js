// Listens to the app, and says what has become of the run.

const RETRY_MS = 1000;
const PATIENCE_MS = 4000;
const NEWS_SECONDS = 600; // how long a restart is worth a notice

let restarted = false; // this page has seen an earlier run

function show(run) {
  for (const node of run.Nodes) {
    node.Inputs ??= [];
    node.Conditions ??= [];
  }
  run.byName = new Map(run.Nodes.map((n) => [n.Name, n]));
  run.byOutput = new Map(run.Nodes.flatMap((n) => n.Inputs).map((i) => [outputID(i.From, i.Side), i.Records]));
  // After a restart the counts begin again, and the pipeline may be another one.
  if (samples.at(-1)?.Started !== run.Started) {
    restarted = samples.length > 0;
    samples = [];
    updates = [];
    byID("main").hidden = false;
    setText(byID("name"), run.Name);
    drawConditions();
    drawSources(run);
    drawFacts();
    drawGraph(run);
    drawTable(run);
  }
  // Rates mean nothing once the run has ended.
  samples = ending(run) ? [run] : [...samples.slice(1 - RATE_SAMPLES), run];
  for (const update of updates) update(run);
  showState(ending(run) ?? underWay(run));
}

function ending(run) {
  const at = clock(run.Now), state = run.Phase, over = true;
  switch (state) {
    case "finished":
      return { state, over, tone: "good", notice: `The run finished at ${at}: it read all of its input.` };
    case "stopped":
      return { state, over, tone: "neutral", notice: `The run was stopped at ${at}.` };
    case "failed":
      return { state, over, tone: "bad", notice: `The run failed${run.Failure && ` in ${run.Failure}`} at ${at}. The app's standard error says why.` };
  }
}

function underWay(run) {
  const notice = run.UptimeSeconds < NEWS_SECONDS ? startNotice(run) : "";
  if (conditionsOf(run).length > 0) return { state: run.Phase === "running" ? "in trouble" : `${run.Phase}, in trouble`, tone: "bad", notice };
  return { state: run.Phase, tone: run.Phase === "running" ? "good" : "neutral", notice };
}

function startNotice(run) {
  const start = `${restarted ? "Restarted" : "Started"} at ${clock(run.Started)}`;
  if (run.Origin === "crash") return `${start}. The run before it crashed or failed, and this one resumed from its last checkpoint.`;
  if (!restarted) return "";
  if (run.Origin === "stop") return `${start}, from where the run before it stopped.`;
  return run.Origin === "fresh" ? `${start}, with no checkpoint to resume from.` : `${start}.`;
}

function showSilence() {
  const last = samples.at(-1);
  if (last && ending(last)) return;
  const since = last ? ` The counts are from ${clock(last.Now)}.` : "";
  const notice = `The app is not answering, and did not say that it had ended: it was killed, has crashed or is out of reach.${since} This page keeps trying.`;
  showState({ state: "not answering", over: true, tone: "bad", notice });
  samples = samples.slice(-1); // the last rates no longer hold
  if (last) for (const update of updates) update(last);
}

function showState({ state, tone, notice, over = false }) {
  document.title = `${byID("name").textContent}: ${state}`;
  document.body.dataset.tone = tone;
  document.body.classList.toggle("over", over);
  setText(byID("state"), state);
  setText(byID("notice"), notice);
  byID("notice").hidden = !notice;
}

// EventSource would give up on a proxy's error page, and wait for ever on an app that hangs.
function listen() {
  const events = new EventSource("events");
  let watchdog = setTimeout(giveUp, PATIENCE_MS);
  function giveUp() {
    clearTimeout(watchdog);
    events.close();
    setTimeout(listen, RETRY_MS);
    showSilence();
  }
  events.onerror = giveUp;
  events.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(giveUp, PATIENCE_MS);
    show(JSON.parse(data));
  };
}

listen();
