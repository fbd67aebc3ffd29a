// The waveform, twice: the whole file, and a closer look. Each has the test's two edges to drag.

import { button, clock, el, fill, redraw, textBox } from "./parts.js";
import { PEAKS_PER_S } from "./player.js";

const COLOURS = { own: "#9ccbee", other: "#f6cf8a" };
const VOICE_COLOURS = ["#d9cdf0", "#bfe5cf", "#f7cfda", "#ece3ae"];
const WIDEST_OPENING_S = 150;
const RULER_PX = 14;
const SHORTEST_TEST_S = 0.5;
const ORDINALS = ["first", "second", "third", "fourth"];
const within = (value, low, high) => Math.min(high, Math.max(low, value));

export class Timeline {
  constructor(draft, player, signal) {
    Object.assign(this, { draft, player, length: draft.about.length_s, lanes: [], selection: null });
    this.edges = this.savedEdges();
    const [start, end] = this.edges;
    const margin = Math.min(5, (end - start) / 10);
    this.look(start - margin, Math.min(end - start + 2 * margin, WIDEST_OPENING_S));
    [this.whole, this.close] = [this.strip("whole"), this.strip("close")];
    [this.controls, this.below] = [el("span.row"), el("div.row.below")];
    this.playButton = button("▶ Play", () => player.toggle(), { title: "Space" }, "play");
    this.time = el("span.time");
    const speeds = [0.75, 1, 1.5, 2].map((rate) => el("option", { value: rate, selected: rate === 1 }, `${rate}×`));
    const setSpeed = ({ target }) => (player.media.defaultPlaybackRate = player.media.playbackRate = target.value);
    const top = el(
      "div.row",
      {},
      this.playButton,
      this.time,
      el("select", { "aria-label": "Speed", onchange: setSpeed }, speeds),
      button("Zoom in", () => this.zoom(0.5)),
      button("Zoom out", () => this.zoom(2)),
      el("span.grow"),
      this.controls,
    );
    const strips = el("div.grow", {}, top, this.close.node, this.whole.node, this.below);
    this.node = el("section.card.timeline", {}, player.media, strips);
    player.onPeaks = () => this.draw();
    player.onFrame = () => this.showTime();
    player.media.onerror = () => (this.time.textContent = "This browser cannot play the file.");
    addEventListener("resize", () => this.draw(), { signal });
  }

  savedEdges() {
    const [start, end] = ["start_s", "end_s"].map((name) => seconds(this.draft.cell(name)));
    return [within(start ?? 0, 0, this.length), within(end ?? this.length, 0, this.length)];
  }

  update(view) {
    this.view = view ?? this.view;
    const voices = this.view?.speakers.map(({ label, spans }, n) => ({ label, spans, colour: VOICE_COLOURS[n % 4] })) ?? [];
    const lanes = this.view?.lanes.map((lane) => ({ ...lane, colour: COLOURS[lane.kind] }));
    this.lanes = lanes?.length ? lanes : voices.filter((voice) => voice.spans.length);
    this.edges = this.savedEdges();
    const edge = (side, label) => [
      el("label", {}, `${label} `, textBox(label, clock(this.edges[side]), (text) => this.setEdge(side, seconds(text)), { size: 6 })),
      button("Here", () => this.setEdge(side, this.player.time), { title: `${label} at the red line` }),
    ];
    redraw(this.controls, edge(0, "Test starts"), edge(1, "ends"));
    this.showBelow();
    this.showTime();
    this.draw();
  }

  setEdge(side, time) {
    if (time === null) return this.update();
    const { is_part, left_out } = this.draft.about;
    const [start, end] = this.savedEdges();
    // A timed part keeps its time, or a later start would cut off the last answers. One that was stopped early does not.
    const allowed = is_part && !side && this.view?.time_allowed_s;
    const endFollows = allowed && (end - start > allowed - 0.1 || time >= end);
    const [low, high] = side ? [start + SHORTEST_TEST_S, this.length] : [0, (endFollows ? this.length : end) - SHORTEST_TEST_S];
    const cell = (at) => String(Number(at.toFixed(2)));
    const cells = { [side ? "end_s" : "start_s"]: cell(within(time, low, high)) };
    if (endFollows) cells.end_s = cell(Math.min(Number(cells.start_s) + allowed, this.length));
    // Voices are numbered as they come in the test, so after a move the number may be somebody else's.
    if (!is_part && ORDINALS.includes(this.draft.cell("speaker").toLowerCase())) cells.speaker = "";
    // A part of a whole visit that was not found for sure counts once a person has given both its edges.
    const isPlaced = is_part && left_out && (endFollows || this.draft.cell(side ? "start_s" : "end_s"));
    this.draft.setCells(cells, (changes) => isPlaced && (changes.exclude ??= false));
    this.update();
  }

  showBelow() {
    const give = (participant) => () => {
      const [start_s, end_s] = this.selection.map((time) => Number(time.toFixed(2)));
      this.selection = null;
      this.draft.change(({ turns }) => turns.push({ start_s, end_s, participant }));
    };
    const canGive = this.view?.has_turns;
    const key = this.lanes.map(({ label, colour }) => {
      const node = el("span.key", {}, label);
      node.style.setProperty("--colour", colour);
      return node;
    });
    const hint = `Drag the green edges to move the test.${canGive ? " Drag across the waveform to say who speaks there." : ""}`;
    fill(
      this.below,
      this.selection
        ? [
            el("strong", {}, `From ${clock(this.selection[0])} to ${clock(this.selection[1])}:`),
            button("▶ Listen", () => this.player.play([this.selection])),
            canGive && [button("This is the participant", give(true)), button("This is someone else", give(false))],
            button("Cancel", () => this.select(null)),
          ]
        : [key, el("span.quiet", {}, hint)],
    );
  }

  select(span) {
    this.selection = span;
    this.showBelow();
    this.draw();
  }

  look(from, width) {
    const shown = within(width, Math.min(2, this.length), this.length);
    const start = within(from, 0, this.length - shown);
    this.window = [start, start + shown];
  }

  zoom(factor, centre = within(this.player.time, ...this.window)) {
    const width = (this.window[1] - this.window[0]) * factor;
    this.look(centre - width / 2, width);
    this.draw();
  }

  strip(kind) {
    const strip = { canvas: el("canvas"), head: el("div.head") };
    strip.range = () => (kind === "whole" ? [0, this.length] : this.window);
    const timeAt = (event) => {
      const [{ left, width }, [from, to]] = [strip.canvas.getBoundingClientRect(), strip.range()];
      return within(from + ((event.clientX - left) / width) * (to - from), 0, this.length);
    };
    const drag = (move, drop) => (down) => {
      const node = down.currentTarget;
      const hasMoved = (event) => Math.abs(event.clientX - down.clientX) > 3;
      node.setPointerCapture(down.pointerId);
      node.onpointermove = (event) => hasMoved(event) && this.draw(move(timeAt(down), timeAt(event)));
      node.onpointerup = (event) => {
        node.onpointermove = node.onpointerup = null;
        drop(timeAt(event), hasMoved(event));
      };
    };
    strip.handles = ["Start", "End"].map((label, side) => {
      const move = (_, time) => (this.edges[side] = time);
      const onpointerdown = drag(move, (time, hasMoved) => (hasMoved ? this.setEdge(side, time) : this.update()));
      return el(`div.edge.${label.toLowerCase()}`, { onpointerdown, title: `${label} of the test` }, el("span", {}, label));
    });
    const jump = (time) => {
      this.player.seek(time);
      this.zoom(1, time);
    };
    strip.canvas.onpointerdown =
      kind === "whole"
        ? drag((_, time) => this.zoom(1, time), jump)
        : drag(
            (from, to) => (this.selection = [Math.min(from, to), Math.max(from, to)]),
            (time, hasMoved) => {
              if (!hasMoved) this.player.seek(time);
              this.select(hasMoved ? this.selection : null);
            },
          );
    strip.node = el(`div.strip.${kind}`, {}, strip.canvas, strip.head, strip.handles);
    return strip;
  }

  showTime() {
    const { time, media } = this.player;
    this.time.textContent = `${clock(time)} / ${clock(this.length)}`;
    this.playButton.textContent = media.paused ? "▶ Play" : "❚❚ Pause";
    if (!media.paused && (time < this.window[0] || time > this.window[1])) {
      this.look(time - 1, this.window[1] - this.window[0]);
      this.draw();
    }
    for (const strip of [this.whole, this.close]) place(strip.head, time, strip.range());
    this.onTime?.(time);
  }

  draw() {
    this.whole.node.hidden = this.window[1] - this.window[0] >= this.length;
    for (const strip of [this.whole, this.close]) {
      this.paint(strip);
      strip.handles.forEach((handle, side) => place(handle, this.edges[side], strip.range()));
      place(strip.head, this.player.time, strip.range());
    }
  }

  paint(strip) {
    const { canvas } = strip;
    const [[from, to], width, height] = [strip.range(), canvas.clientWidth, canvas.clientHeight];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const x = (time) => ((time - from) / (to - from)) * width;
    const band = (colour, [start, end]) => {
      pen.fillStyle = colour;
      pen.fillRect(x(start), 0, x(end) - x(start), height);
    };
    for (const { colour, spans } of this.lanes) spans.forEach((span) => band(colour, span));
    pen.fillStyle = "#27323c";
    const perPixel = ((to - from) * PEAKS_PER_S) / width;
    for (let column = 0; column < width; column++) {
      const first = Math.floor(from * PEAKS_PER_S + column * perPixel);
      const peak = Math.max(...this.player.peaks.subarray(first, first + Math.ceil(perPixel)));
      const tall = Math.max(1, (peak / this.player.loudest) ** 0.7 * (height - RULER_PX) * 0.9);
      pen.fillRect(column, (height - RULER_PX - tall) / 2, 1, tall);
    }
    for (const outside of [[0, this.edges[0]], [this.edges[1], this.length]]) band("#e8ebeec4", outside);
    if (this.selection) band("#7b4fd644", this.selection);
    Object.assign(pen, { fillStyle: "#27323c", font: "11px system-ui, sans-serif", lineWidth: 2 });
    if (strip === this.whole) pen.strokeRect(x(this.window[0]), 1, x(this.window[1]) - x(this.window[0]), height - 2);
    const step = [1, 2, 5, 10, 30, 60, 300, 600, 1800].find((each) => x(from + each) > 80) ?? 3600;
    for (let time = Math.ceil(from / step) * step; time < to; time += step) {
      pen.fillRect(x(time), height - 5, 1, 5);
      pen.fillText(clock(time).slice(0, -2), x(time) + 3, height - 3);
    }
  }
}

function place(node, time, [from, to]) {
  node.hidden = time < from - 0.01 || time > to + 0.01;
  node.style.left = `${(100 * (time - from)) / (to - from)}%`;
}

/** Read seconds, m:ss or h:mm:ss. */
function seconds(text) {
  if (!/^\d+(:\d+){0,2}([.,]\d*)?$/.test(text)) return null;
  return text.replace(",", ".").split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
}
