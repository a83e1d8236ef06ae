// Spells numbers and times.

function scaled(value, units) {
  let i = 0;
  for (; value >= 999.5 && i < units.length - 1; i++) value /= 1000;
  return Number(value.toPrecision(value < 1 ? 1 : 3)) + units[i];
}

const count = (n) => n.toLocaleString("en-US");
const bytes = (n) => scaled(n, [" B", " kB", " MB", " GB", " TB"]);
const perSecond = (rate) => (rate === null ? "–" : scaled(rate, ["/s", "k/s", "M/s", "G/s"]));
const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
const isSet = (time) => !time.startsWith("0001-");

function duration(seconds) {
  const s = Math.max(0, Math.floor(seconds)), m = Math.floor(s / 60), h = Math.floor(m / 60), d = Math.floor(h / 24);
  return d ? `${d}d ${h % 24}h` : h ? `${h}h ${m % 60}m` : m ? `${m}m ${s % 60}s` : `${s}s`;
}

// age is by the app's clock.
const age = (run, time) => duration((Date.parse(run.Now) - Date.parse(time)) / 1000);
const clock = (time) => new Date(time).toLocaleString();

function lagOf(node) {
  if (!node.LagUnit) return "";
  return node.LagUnit === "bytes" ? bytes(node.Lag) : counted(node.Lag, "message");
}
