// Each agent's pass rate against what it costs, or against its time if no cost is known.

/**
 * @typedef {{agent: any, letter: string, value: number, valueText: string}} Point
 * @typedef {{left: number, right: number, top: number, bottom: number}} Box
 */

const CHARACTER_WIDTH = 7;
const MOST_NAME_CHARACTERS = 36;

/**
 * An axis from 0, or by powers of ten if the values lie far apart. `share` gives a value's place, from 0 to 1.
 * @param {number[]} values
 * @returns {{ticks: number[], share: (value: number) => number, isLog: boolean}}
 */
function axisFor(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  if (least > 0 && most / least > 20) {
    const [low, high] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
    const ticks = Array.from({ length: high - low + 1 }, (_, at) => 10 ** (low + at));
    return { ticks, share: (value) => (Math.log10(value) - low) / (high - low), isLog: true };
  }
  const reach = most * 1.05 || 1;
  const power = 10 ** Math.floor(Math.log10(reach / 4));
  const step = [1, 2, 5, 10].map((times) => times * power).find((size) => size * 4 >= reach);
  const steps = Math.ceil(reach / step);
  const ticks = Array.from({ length: steps + 1 }, (_, at) => at * step);
  return { ticks, share: (value) => value / (steps * step), isLog: false };
}

/**
 * A place for a label near a dot, within `frame` and clear of the boxes that are `taken`.
 * @param {[number, number]} dot
 * @param {number} width
 * @param {Box} frame
 * @param {Box[]} taken
 * @returns {Box | undefined}
 */
function freePlace([x, y], width, frame, taken) {
  const places = [0, 15, -15, 30, -30, 45, -45].flatMap((down) =>
    [x + 10, x - 10 - width].map((left) => ({ left, right: left + width, top: y + down - 7, bottom: y + down + 7 })));
  const overlap = (one, other) =>
    one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
  const isInside = (box) =>
    box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom;
  return places.find((box) => isInside(box) && !taken.some((other) => overlap(box, other)));
}

/**
 * @param {Point[]} points
 * @param {{title: string, write: (value: number) => string}} measure
 * @param {number} width
 */
function scatter(points, measure, width) {
  const [height, left, right, top, bottom] = [320, 44, 28, 14, 44];
  const axis = axisFor(points.map((point) => point.value));
  const lowest = Math.min(0.75, Math.floor(Math.min(...points.map(({ agent }) => agent.interval[0])) * 4) / 4);
  const x = (value) => left + 8 + axis.share(value) * (width - left - 8 - right);
  const y = (rate) => top + ((1 - rate) / (1 - lowest)) * (height - top - bottom);
  const line = (kind, x1, y1, x2, y2) => svg(`line.${kind}`, { x1, y1, x2, y2 });
  const text = (atX, atY, anchor, words) => svg("text", { x: atX, y: atY, "text-anchor": anchor }, words);
  const rateRule = (rate) => [line("rule", left, y(rate), width, y(rate)), text(left - 8, y(rate) + 4, "end", `${rate * 100}%`)];
  const tickEvery = Math.ceil((axis.ticks.length * 56) / (width - left));
  const valueRule = (value, at) => [
    line("rule", x(value), top, x(value), y(lowest)),
    at % tickEvery === 0 && text(x(value), y(lowest) + 18, "middle", measure.write(Number(value.toPrecision(6)))),
  ];

  /** @type {[number, number][]} */
  const dots = points.map(({ agent, value }) => [x(value), y(agent.pass_rate)]);
  const taken = dots.map(([atX, atY]) => ({ left: atX - 7, right: atX + 7, top: atY - 7, bottom: atY + 7 }));
  const frame = { left, right: width, top: 0, bottom: y(lowest) + 7 };
  const label = ({ agent, letter }, at) => {
    const hasRoomForName = width > 600 && agent.agent.length <= MOST_NAME_CHARACTERS;
    for (const words of hasRoomForName ? [`${letter}: ${agent.agent}`, letter] : [letter]) {
      const box = freePlace(dots[at], words.length * CHARACTER_WIDTH + 2, frame, taken);
      if (!box) continue;
      taken.push(box);
      const isOnTheRight = box.left > dots[at][0];
      return text(isOnTheRight ? box.left : box.right, box.bottom - 3, isOnTheRight ? "start" : "end", words);
    }
    return null;
  };
  const drawn = (point, at) => {
    const { agent, valueText } = point;
    const [atX, atY] = dots[at];
    return svg(`g.point.${agent.critical ? "bad" : ""}.${agent.beaten_by.length ? "beaten" : ""}`,
      svg("title", `${agent.agent}: ${percent(agent.pass_rate)}, ${valueText}`),
      line("reach", atX, y(agent.interval[0]), atX, y(agent.interval[1])),
      agent.critical
        ? svg("rect.dot", { x: atX - 5, y: atY - 5, width: 10, height: 10 })
        : svg("circle.dot", { cx: atX, cy: atY, r: 5 }),
      label(point, at));
  };
  return svg("svg.scatter", { width, height, role: "img", "aria-label": `Pass rate against ${measure.title}. The table above has the figures.` },
    [0, 0.25, 0.5, 0.75, 1].filter((rate) => rate >= lowest).map(rateRule),
    axis.ticks.map(valueRule),
    text((left + width) / 2, height - 4, "middle", sentence(measure.title) + (axis.isLog ? ", by powers of ten" : "")),
    points.map(drawn));
}

const BY_COST = {
  heading: "Quality against cost",
  title: "dollars a passed case",
  read: (agent) => agent.cost_per_passed_case,
  column: "cost",
  write: (value) => `$${value.toLocaleString("en", { maximumSignificantDigits: 6 })}`,
};
const BY_TIME = {
  heading: "Quality against time",
  title: "the median time of a trial",
  read: (agent) => agent.latency?.p50,
  column: "median",
  write: (value) => (value < 1 ? `${Number((value * 1000).toPrecision(6))} ms` : `${value} s`),
};

/** The chart's card. It is drawn again whenever its width changes, so that its text keeps its size. */
function chartCard() {
  const { agents } = data.ranking;
  const measure = [BY_COST, BY_TIME].find(({ read }) => agents.some((agent) => read(agent) != null));
  if (!measure || agents.length < 2) return null;
  const all = agents.map((agent, at) =>
    ({ agent, letter: data.rows[at].letter, value: measure.read(agent), valueText: data.rows[at][measure.column] }));
  const absent = all.filter((point) => point.value == null).map((point) => `${point.agent.agent} (${point.valueText})`);
  const box = h("div");
  const draw = () => fill(box, scatter(all.filter((point) => point.value != null), measure, Math.max(240, box.clientWidth)));
  new ResizeObserver(() => requestAnimationFrame(draw)).observe(box);
  const key = "Higher and further left is better. A bar is the 95% interval. A square has a critical failure, and a hollow mark is beaten on every count.";
  return card(measure.heading, key, box, letterKey(), absent.length > 0 && hint("Not drawn: ", joined(absent.map(name), ", ")));
}
