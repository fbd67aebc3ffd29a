// The smaller parts of a recording's screen, each drawn from what its task gave.

import { button, clock, el, textBox } from "./parts.js";

const HEARD_OF_A_VOICE = 6;
const EDGES = [
  { cell: "start_s", label: "Test starts", empty: "seconds, or m:ss", options: [] },
  { cell: "end_s", label: "Test ends", empty: "seconds, or m:ss", options: [] },
];

export function scores(view, before) {
  const tiles = view.headline.map(({ label, value }) => {
    const was = before?.headline.find((score) => score.label === label)?.value;
    const change = was && was !== value && el("span.was", {}, ` was ${was}`);
    return el("div.score", {}, el("span.quiet", {}, label), el("div", {}, el("b", { "data-score": label }, value), change));
  });
  return tiles.length > 0 && el("section.card.scores", {}, tiles);
}

export function speakers(view, draft, player) {
  if (!view.speakers.length) return null;
  const isAlone = view.speakers.length === 1;
  const choose = (speaker) => () => draft.setCells({ speaker });
  const rows = view.speakers.map(({ label, value, spans, chosen, says }) => {
    const seconds = spans.reduce((sum, [start, end]) => sum + end - start, 0);
    const radio = el("input", { type: "radio", name: "speaker", checked: chosen, onchange: choose(value), "data-key": value });
    return el(
      "div.entry",
      {},
      el("label.grow", {}, radio, ` ${label} `, el("span.quiet", {}, says || `talks for ${Math.round(seconds)} s`)),
      player && spans.length > 0 && button("▶ Listen", () => player.play(spans.slice(0, HEARD_OF_A_VOICE))),
    );
  });
  const isOpen = !view.speakers.some((speaker) => speaker.chosen);
  const isFound = view.speakers[0].value === "first";
  return el(
    `section.card.${isOpen ? "asking" : ""}`,
    {},
    el("h2", {}, "Which voice is the participant's?"),
    rows,
    isAlone && button("Two people speak here", choose("second"), {}, "small"),
    isFound && button("It is all one person", choose("only"), {}, "small"),
  );
}

export function fields(view, draft) {
  // A typed visit has no waveform to drag on.
  const edges = draft.about.is_part && !draft.about.media ? EDGES : [];
  const rows = [...edges, ...view.fields].map(({ cell, label, empty, options }) => {
    const set = (text) => draft.setCells({ [cell]: text });
    const option = (value, text) => el("option", { value, selected: value === draft.cell(cell) }, text);
    const choices = [option("", empty), options.map((value) => option(value, value))];
    const control = options.length
      ? el("select", { onchange: ({ target }) => set(target.value), "data-key": cell }, choices)
      : textBox(cell, draft.cell(cell), set, { placeholder: empty });
    return el("label.field", {}, label, control);
  });
  return rows.length > 0 && el("section.card", {}, rows);
}

export function gallery({ title, help, pictures }, draft, player) {
  const figures = pictures.map(({ jpeg, caption, time_s, spots }) => {
    const onclick = () => time_s !== null && player?.seek(time_s);
    const image = el("img", { src: `data:image/jpeg;base64,${jpeg}`, alt: title, onclick });
    const frame = el("div.frame", {}, image, spots.map((each) => spot(each, draft)));
    return el("figure", {}, frame, el("figcaption.quiet", {}, caption || clock(time_s)));
  });
  return el("section.card", {}, el("h2", {}, title), el("p.quiet", {}, help), el("div.gallery", {}, figures));
}

function spot({ box: [left, top, right, bottom], cells, chosen }, draft) {
  const label = chosen ? "Chosen as the participant" : "This is the participant";
  const node = button(chosen && el("span", {}, "Participant"), () => draft.setCells(cells), { "aria-label": label, title: label }, "spot");
  node.classList.toggle("chosen", chosen);
  const sides = { left, top, width: right - left, height: bottom - top };
  for (const [side, share] of Object.entries(sides)) node.style[side] = `${100 * share}%`;
  return node;
}

/** `opened` holds the titles of those that the person has unfolded. */
export function folded(title, opened, content) {
  const ontoggle = ({ target }) => opened[target.open ? "add" : "delete"](title);
  return el("details.card", { open: opened.has(title), ontoggle }, el("summary", {}, title), content);
}

export function table({ columns, rows }) {
  const line = (tag) => (cells) => el("tr", {}, cells.map((cell) => el(tag, {}, cell)));
  return el("table", {}, line("th")(columns), rows.map(line("td")));
}

export function downloads(files, prefix) {
  const links = Object.entries(files).map(([name, text]) => {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    return el("a", { href, download: `${prefix}${name.slice(name.lastIndexOf("."))}` }, name);
  });
  return links.length > 0 && el("section.card.row", {}, "Download:", links);
}
