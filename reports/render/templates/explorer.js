// Any two methods, dataset by dataset. Names are only ever set as text.
(() => {
  const data = JSON.parse(document.getElementById("explorer-data").textContent);
  const root = document.getElementById("explorer"), pickers = root.querySelectorAll("select");
  const OUTCOMES = ["loss", "tie", "win"], LEFT = 66, TOP = 10, SIDE = 260;
  const scaled = { linear: (x) => x, log: Math.log10, symlog: (x) => Math.sign(x) * Math.log10(1 + Math.abs(x)) }[data.scale];

  function add(parent, tag, attributes = {}, text = "") {
    const child = document.createElementNS(parent.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
    child.textContent = text;
    return parent.appendChild(child);
  }

  function rowsOf(a, b) {
    const rows = data.datasets.map((name, row) => {
      const own = data.scores[a][row], other = data.scores[b][row];
      const outcome = Math.sign(data.ranks[b][row] - data.ranks[a][row]), isWhole = own !== null && other !== null;
      const gain = isWhole ? outcome * Math.abs(own - other) : null;
      // On different scales the larger loss is the larger ratio.
      const size = !outcome ? 0 : !isWhole ? Infinity : Math.abs(scaled(own) - scaled(other));
      const isFilled = data.filled && (data.filled[a][row] || data.filled[b][row]);
      return { name: isFilled ? `${name} (one score filled in)` : name, own, other, outcome, gain, order: outcome * size };
    });
    return rows.sort((x, y) => x.outcome - y.outcome || x.order - y.order || 0);
  }

  // With enough digits to show which is larger.
  function texts({ own, other, outcome }) {
    let digits = 4;
    while (outcome && own !== null && other !== null && digits < 11 && own.toPrecision(digits) === other.toPrecision(digits)) digits++;
    return [own, other].map((score) => (score === null ? "missing" : Math.abs(score) >= 1e4 && Math.abs(score) < 1e9 && digits === 4 ? score.toFixed(0) : score.toPrecision(digits)));
  }

  function fillTable(rows, names) {
    const head = root.querySelector("thead"), body = root.querySelector("tbody");
    head.replaceChildren();
    body.replaceChildren();
    const headings = add(head, "tr");
    ["dataset", ...names, "gain"].forEach((name, column) => add(headings, "th", column ? { class: "number" } : {}, name));
    for (const row of rows) {
      const line = add(body, "tr", { class: OUTCOMES[row.outcome + 1] });
      const gain = row.gain === null ? OUTCOMES[row.outcome + 1] : (row.gain > 0 ? "+" : "") + Number(row.gain.toPrecision(3));
      add(line, "td", {}, row.name);
      for (const text of [...texts(row), gain]) add(line, "td", { "data-value": "" }, text);
    }
  }

  function ticks(low, high) {
    const rough = (high - low) / 5, power = 10 ** Math.floor(Math.log10(rough));
    let step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
    if (data.scale !== "linear" && high - low > 1.5) step = Math.ceil(step);
    const first = Math.ceil(low / step), places = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
    const valueAt = { linear: (x) => x, log: (x) => 10 ** x, symlog: (x) => Math.sign(x) * (10 ** Math.abs(x) - (step < 1)) }[data.scale];
    return places.map((place) => Number(valueAt(place).toPrecision(data.scale === "linear" ? 6 : 2)));
  }

  function drawScatter(rows, names) {
    const svg = root.querySelector("svg");
    const points = rows.filter((row) => row.gain !== null), values = points.flatMap((row) => [row.own, row.other].map((x) => scaled(x)));
    svg.replaceChildren();
    if (!points.length) return;
    const least = values.reduce((x, y) => Math.min(x, y)), most = values.reduce((x, y) => Math.max(x, y));
    const margin = 0.05 * (most - least) || 0.05 * Math.abs(most) || 1, low = least - margin, high = most + margin;
    const across = (value) => LEFT + (SIDE * (value - low)) / (high - low), down = (value) => TOP + SIDE + LEFT - across(value);
    for (const value of ticks(low, high)) {
      const tick = scaled(value);
      const label = Math.abs(value) >= 1e6 || (value && Math.abs(value) < 1e-3) ? value.toExponential() : String(value);
      add(svg, "path", { class: "grid", d: `M${across(tick)} ${TOP}v${SIDE}M${LEFT} ${down(tick)}h${SIDE}` });
      add(svg, "text", { x: across(tick), y: TOP + SIDE + 16, "text-anchor": "middle" }, label);
      add(svg, "text", { x: LEFT - 5, y: down(tick) + 4, "text-anchor": "end" }, label);
    }
    add(svg, "path", { class: "axes", d: `M${LEFT} ${TOP}v${SIDE}h${SIDE}M${LEFT} ${TOP + SIDE}l${SIDE} ${-SIDE}` });
    const short = (name) => (name.length > 38 ? `${name.slice(0, 37)}…` : name);
    add(svg, "text", { x: LEFT + SIDE / 2, y: TOP + SIDE + 38, "text-anchor": "middle" }, short(names[1]));
    add(svg, "text", { transform: `translate(12 ${TOP + SIDE / 2}) rotate(-90)`, "text-anchor": "middle" }, short(names[0]));
    for (const row of points) {
      const dot = add(svg, "circle", { class: OUTCOMES[row.outcome + 1], cx: across(scaled(row.other)), cy: down(scaled(row.own)), r: 3.5 });
      add(dot, "title", {}, `${row.name}: ${texts(row).join(" against ")}`);
    }
  }

  function show(a, b) {
    [pickers[0].selectedIndex, pickers[1].selectedIndex] = [a, b];
    const rows = rowsOf(a, b), names = [data.methods[a], data.methods[b]];
    const [losses, ties, wins] = [-1, 0, 1].map((outcome) => rows.filter((row) => row.outcome === outcome).length);
    root.querySelector(".counts").textContent = `${names[0]} wins ${wins}, ties ${ties} and loses ${losses} of the ${rows.length} datasets. Its losses come first, and are the hollow points.`;
    fillTable(rows, names);
    drawScatter(rows, names);
  }

  for (const picker of pickers) {
    for (const name of data.methods) add(picker, "option", {}, name);
    picker.addEventListener("change", () => show(pickers[0].selectedIndex, pickers[1].selectedIndex));
  }
  document.querySelectorAll("#table-pairwise-matrix tbody tr").forEach((line, a) => {
    for (const cell of line.querySelectorAll("td.pair")) {
      const choose = () => {
        show(a, cell.cellIndex - 1);
        root.scrollIntoView({ block: "nearest" });
      };
      cell.tabIndex = 0;
      cell.addEventListener("click", choose);
      cell.addEventListener("keydown", (event) => event.key === "Enter" && choose());
    }
  });
  root.hidden = false;
  show(...data.pair);
})();
