// The words of a recording: running text a line at a time, or a list of answers with their rulings.

import { button, clock, el, redraw, textBox } from "./parts.js";

// A recogniser's times may be a little out.
const AROUND_S = 0.25;
const NEW_WORD_S = 0.5;
const keyOf = (row) => (row.edit.was ? `${row.edit.number}` : `new ${row.index ?? row.edit.start_s}`);

export class WordsPanel {
  constructor(draft, player) {
    Object.assign(this, { draft, player, node: el("section.card.words", { hidden: true }), open: null });
  }

  update(words = this.words) {
    this.words = words;
    this.node.hidden = !words;
    if (!words) return;
    const isList = words.rulings.length > 0;
    const canHear = this.player && words.rows.some((row) => row.edit.start_s !== null);
    const how = isList
      ? `Type over a word to correct it${canHear ? "; clicking it plays it" : ""}.`
      : `${canHear ? "Click a word to hear it. " : ""}Double-click a line to correct it.`;
    const rows = [...words.rows];
    if (this.adding) rows.splice(this.adding.place, 0, this.adding);
    this.timed = [];
    redraw(
      this.node,
      el("h2", {}, words.title),
      el("p.quiet", {}, `${words.help} ${how}`),
      words.is_draft && this.confirmation(),
      el("div", { lang: words.language }, rows.map((row) => (isList ? this.answer(row) : this.line(row)))),
      button(isList ? "+ Add an answer at the end" : "+ Add a line at the end", () => this.add(words.rows.length)),
    );
  }

  /** Mark the word that is being played. */
  showTime(time) {
    const now = this.timed?.findLast(([start, end]) => start <= time && time <= end)?.[2];
    if (now === this.now) return;
    this.now?.classList.remove("now");
    (this.now = now)?.classList.add("now");
  }

  confirmation() {
    const onchange = ({ target }) => this.draft.change((changes) => (changes.confirmed = target.checked));
    const box = el("input", { type: "checkbox", checked: this.draft.changes.confirmed, onchange, "data-key": "confirm" });
    return el("label.banner", {}, box, " I have listened, and these words are right. (Until then they are not scored.)");
  }

  hear(start, end) {
    if (start !== null) this.player?.play([[start - AROUND_S, end + AROUND_S]]);
  }

  timeButton({ edit }) {
    if (edit.start_s === null) return null;
    const hear = () => this.hear(edit.start_s, edit.end_s);
    return button(`${this.player ? "▶ " : ""}${clock(edit.start_s)}`, hear, { tabIndex: -1, disabled: !this.player }, "when");
  }

  answer(row) {
    const { edit } = row;
    const label = edit.was ? `Answer ${edit.number}` : "Added answer";
    const box = this.box(row, { "aria-label": label, placeholder: edit.was || "Type the word" });
    box.onclick = () => this.hear(edit.start_s, edit.end_s);
    const choice = el(
      "select",
      { "aria-label": `Ruling on ${edit.text}`, "data-key": `ruling ${keyOf(row)}` },
      el("option", { value: "" }, edit.ruling ? "(let the computer rule)" : (row.ruling ?? "…")),
      el("optgroup", { label: "Overrule" }, this.words.rulings.map((r) => el("option", { selected: r === edit.ruling }, r))),
    );
    choice.onchange = () => this.edit(row, { ruling: choice.value || null });
    const node = el(
      `div.entry.answer.${row.counts ? "counts" : "uncounted"}`,
      {},
      this.timeButton(row),
      el("span.tick", { title: row.counts ? "Counts" : "Does not count" }, row.counts ? "✓" : "–"),
      box,
      edit.text && choice,
      el("span.grow.quiet", {}, row.doubt && el("span.tag.doubtful", {}, row.doubt), " ", row.remark),
      this.actions(row),
    );
    if (edit.start_s !== null) this.timed.push([edit.start_s, edit.end_s, node]);
    return node;
  }

  line(row) {
    const begin = () => {
      this.open = keyOf(row);
      this.update();
      this.focus(row);
    };
    const close = () => {
      this.open = null;
      setTimeout(() => this.open === null && this.update(), 200); // After the click that took the focus.
    };
    const pieces = row.pieces.map(([text, start, end]) => {
      const onclick = () => this.hear(start ?? row.edit.start_s, end ?? row.edit.end_s);
      const node = el("span.word", { onclick }, text);
      if (start !== null) this.timed.push([start, end, node]);
      return node;
    });
    const isOpen = this.open === keyOf(row) || row === this.adding;
    const text = isOpen
      ? this.box(row, { "aria-label": "Text of the line", className: "grow", onblur: close }, "textarea")
      : el("span.grow.text", { ondblclick: begin }, pieces, row.doubt && el("i.quiet", {}, row.doubt));
    const edit = !isOpen && button("Edit", begin, {}, "small");
    return el("div.entry", {}, this.timeButton(row), text, this.actions(row, edit));
  }

  box(row, properties, tag) {
    return textBox(`text ${keyOf(row)}`, row.edit.text, (text) => this.edit(row, { text }), properties, tag);
  }

  focus(row) {
    this.node.querySelector(`[data-key="text ${keyOf(row)}"]`)?.focus();
  }

  actions(row, ...more) {
    const { was, text, ruling } = row.edit;
    const small = (label, title, onclick) => button(label, onclick, { title, tabIndex: -1 }, "small");
    const change = (values) => () => this.update(this.edit(row, values));
    const isChanged = was && (was !== text || ruling);
    return [
      row.index !== null && !was && text && el("span.tag.edited", {}, "added"),
      isChanged && el("span.tag.edited", { title: was }, !text ? "removed" : was === text ? "overruled" : `was: ${was}`),
      isChanged && small("Put back", "Undo this correction", change({ text: was, ruling: null })),
      more,
      text && small("Remove", "It was not said", change({ text: "" })),
      row !== this.adding && small("Add above", "Add what was missed before this", () => this.add(this.words.rows.indexOf(row))),
    ];
  }

  edit(row, values) {
    this.draft.editWords(row, values);
    if ("text" in values) Object.assign(row, { pieces: [[values.text, null, null]], doubt: "" });
    if (row === this.adding) {
      this.words.rows.splice(row.place, 0, row);
      this.adding = null;
    }
  }

  /** A new row is timed at the red line if that lies between its neighbours, and else half way. */
  add(place) {
    const { rows } = this.words;
    const [before, after] = [rows[place - 1]?.edit, rows[place]?.edit];
    let [start_s, end_s] = [null, null];
    if (rows.length ? rows.every((row) => row.edit.start_s !== null) : this.player) {
      const first = Number(this.draft.cell("start_s")) || 0;
      const low = before?.end_s ?? first;
      const high = after?.start_s ?? Math.min(low + 2 * NEW_WORD_S, this.draft.about.length_s ?? Infinity);
      const here = this.player?.time ?? -1;
      const middle = Math.min(Math.max(low, (low + high - NEW_WORD_S) / 2), high - 0.01);
      start_s = Math.max(0, low < here && (!after || here < high) ? here : middle);
      end_s = Math.max(start_s, Math.min(start_s + NEW_WORD_S, after ? high : Infinity));
      [start_s, end_s] = [start_s, end_s].map((time) => Number(time.toFixed(3)));
    }
    const edit = { was: "", text: "", number: before?.number ?? 0, start_s, end_s, ruling: null };
    this.adding = { place, edit, index: null, pieces: [] };
    this.update();
    this.focus(this.adding);
  }
}
