// Draws what an operator looks for first: trouble, lag and rejects.

const conditionsOf = (run) => run.Nodes.flatMap((node) => node.Conditions.map((condition) => ({ node, condition })));

function drawConditions() {
  const list = byID("conditions");
  list.replaceChildren();
  updates.push((run) => {
    const all = conditionsOf(run);
    byID("trouble").hidden = all.length === 0;
    while (list.children.length > all.length) list.lastChild.remove();
    while (list.children.length < all.length) {
      const item = add(list, "li");
      add(item, "strong");
      add(item, "span", "when");
      add(item, "p");
    }
    all.forEach(({ node, condition }, i) => {
      const [title, when, cause] = list.children[i].children;
      setText(title, `${node.Name}: ${condition.Kind}`);
      setText(when, `for ${age(run, condition.Since)}`);
      setText(cause, condition.Cause);
    });
  });
}

// Lag rises and falls with each block, so only a steady change is a trend.
function lagTrend(name) {
  if (samples.length < RATE_SAMPLES) return "";
  const lags = samples.map((run) => run.byName.get(name).Lag), steps = lags.slice(1).map((lag, i) => lag - lags[i]);
  if (steps.every((step) => step > 0)) return ", growing";
  return steps.every((step) => step < 0) ? ", shrinking" : "";
}

function latestReject(run, { LastReject: reject }) {
  if (!isSet(reject.At)) return "";
  return `Latest reject, ${age(run, reject.At)} ago, at ${reject.File}:${reject.Line}: ${reject.Reason}`;
}

function drawSource(name) {
  const item = add(byID("sources"), "li"), of = (run) => run.byName.get(name);
  add(item, "strong", "", name);
  addFacts(add(item, "dl"), [
    ["lag", (run) => lagOf(of(run)) + lagTrend(name)],
    ["rejected", (run) => unlessZero(of(run).Rejected), "trouble"],
    ["late", (run) => unlessZero(of(run).Late), "trouble"],
    ["held back", (run) => unlessZero(of(run).HeldBack)],
    ["read", (run) => count(of(run).In)],
  ]);
  const reject = add(item, "p");
  updates.push((run) => {
    setText(reject, latestReject(run, of(run)));
    reject.hidden = !reject.textContent;
    item.classList.toggle("plain", !of(run).LagUnit && !of(run).Rejected);
  });
}

function drawSources(run) {
  byID("sources").replaceChildren();
  for (const node of run.Nodes) if (node.Inputs.length === 0) drawSource(node.Name);
  updates.push(({ Rejects: path, RejectsSetting: setting }) => {
    setText(byID("rejects"), path ? `Bad records go to ${path}.` : `A bad record stops the run; ${setting} would divert it.`);
  });
}
