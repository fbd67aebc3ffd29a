// One recording's screen. Every change is measured at once, and nothing is kept until it is saved.

import { Draft } from "./draft.js";
import * as panels from "./panels.js";
import { ask, button, el, fill, plain, redraw, toast } from "./parts.js";
import { Player } from "./player.js";
import { queue } from "./queue.js";
import { Timeline } from "./timeline.js";
import { WordsPanel } from "./words.js";

const WAIT_FOR_SCORE_MS = 3000;
const CONTROL = navigator.platform.startsWith("Mac") ? "⌘" : "Ctrl";
const KEYS = [
  [`${CONTROL}+Enter`, "Save and go to the next"],
  [`${CONTROL}+S`, "Save and stay"],
  [`${CONTROL}+Z`, "Undo"],
  ["Space", "Play or pause"],
  ["← and →", "Go back or on by two seconds"],
  ["N", "Skip to the next"],
];
const unfolded = new Set();

export async function openRecording(screen, id, signal) {
  const draft = await Draft.open(id);
  if (!signal.aborted) new RecordingScreen(screen, draft, signal);
}

class RecordingScreen {
  constructor(screen, draft, signal) {
    Object.assign(this, { draft, signal, about: draft.about });
    this.player = this.about.media && new Player(this.about, signal);
    this.timeline = this.player && new Timeline(draft, this.player, signal);
    this.words = new WordsPanel(draft, this.player);
    for (const part of ["banners", "pictures", "side"]) this[part] = el(`div.${part}`);
    const columns = el("div.columns", {}, el("div", {}, this.words.node, this.pictures), this.side);
    const pinned = el("div.pinned", {}, this.toolbar(), this.timeline?.node);
    fill(screen, pinned, this.banners, columns);
    const keepClear = () => document.documentElement.style.setProperty("--pinned", `${pinned.offsetHeight}px`);
    const sizes = new ResizeObserver(keepClear);
    sizes.observe(pinned);
    signal.addEventListener("abort", () => sizes.disconnect());
    if (this.timeline) this.timeline.onTime = (time) => this.words.showTime(time);
    this.player?.listenTo(draft.cell("track"), null, this.timeline.edges[0]);
    draft.onChange = () => this.changed();
    signal.addEventListener("abort", () => (draft.onChange = () => {}));
    addEventListener("keydown", (event) => this.onKey(event), { signal });
    this.changed();
  }

  toolbar() {
    const { about, draft } = this;
    this.status = el("span.quiet", { role: "status" });
    this.undoButton = button("Undo", () => this.undo(), { title: KEYS[2][0] });
    this.excludeButton = button("", () => draft.change((changes) => (changes.exclude = !draft.isExcluded)));
    return el(
      "div.row.toolbar",
      {},
      el("a", { href: "#" }, "← All recordings"),
      el("h1", {}, about.participant),
      el("span", {}, `${about.test}, visit ${about.visit}`),
      el("span.grow"),
      this.status,
      this.undoButton,
      this.excludeButton,
      button("Skip", () => this.goOn(), { title: "N" }),
      button("Save and next", () => this.save(true), { title: KEYS[0][0] }, "primary"),
    );
  }

  undo() {
    this.words.node.inert = this.draft.history.length > 0; // Its rows may point at edits that are gone.
    this.draft.undo();
  }

  changed() {
    this.timeline?.update();
    this.measuring ??= this.measure();
    this.showState();
  }

  /** One request at a time: changes made meanwhile are measured together afterwards. */
  async measure() {
    for (let sent; sent !== this.draft.changes && !this.signal.aborted; ) {
      sent = this.draft.changes;
      const body = { changes: sent, asked: Boolean(this.asked), in_full: Boolean(this.inFull) };
      try {
        const view = await ask(`recordings/${this.about.id}/view`, "POST", body);
        if (sent === this.draft.changes && !this.signal.aborted) this.show(view);
        this.fault = null;
      } catch (error) {
        this.fault = error.message;
      }
    }
    this.measuring = null;
    this.words.node.inert = false;
    this.showState();
  }

  show(view) {
    const { draft, player } = this;
    this.view = view;
    this.firstView ??= view;
    this.timeline?.update(view);
    player?.listenTo(view.track ?? draft.cell("track"), view.channel, player.time);
    this.words.update(view.words);
    // An open question stands where the words will be, so that it cannot be missed.
    const speakers = panels.speakers(view, draft, player);
    redraw(this.pictures, !view.words && speakers, view.galleries.map((gallery) => panels.gallery(gallery, draft, player)));
    const showExtras = () => this.changed((this.inFull = true));
    const notes = el("ul", {}, view.notes.map((note) => el("li", {}, plain(note))));
    const hasLeft = view.words || view.galleries.length;
    const listings = view.listings.map((listing) => panels.folded(listing.title, unfolded, panels.table(listing)));
    if (!hasLeft && listings.length) listings[0].open = true;
    this.pictures.append(...listings);
    redraw(
      this.side,
      panels.scores(view, this.firstView),
      view.words && speakers,
      panels.fields(view, draft),
      view.notes.length > 0 && panels.folded("Why some measures are empty", unfolded, notes),
      panels.downloads(view.downloads, this.about.file),
      view.extras && !this.inFull && el("p", {}, button(view.extras, showExtras, {}, "small")),
      draft.isCorrected && el("p", {}, button("Remove all corrections", () => draft.removeAll(), {}, "small")),
      panels.folded("Keys", unfolded, panels.table({ columns: [], rows: KEYS })),
      this.origin(),
    );
  }

  origin() {
    const { file, transcript, unread, id } = this.about;
    const words = transcript && transcript !== file && ` Words from ${transcript}.`;
    return el("p.quiet", {}, `File ${file}.`, words, unread && ` It replaces ${unread}, which is not read.`, ` Id ${id}.`);
  }

  showState() {
    const { draft, about, view } = this;
    const last = about.saves.at(-1);
    const when = last && new Date(last.at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const saved = last && about.checked ? `Checked by ${last.by}, ${when}` : "Not checked";
    this.status.textContent = this.measuring ? "Measuring…" : draft.isUnsaved ? "Not saved yet" : saved;
    this.side.classList.toggle("stale", Boolean(this.measuring || this.fault));
    this.undoButton.disabled = !draft.history.length;
    this.excludeButton.textContent = draft.isExcluded ? "Bring back" : "Exclude";
    const why = about.left_out ? plain(about.left_out) : "";
    const remedy = about.is_part && about.left_out ? "Set where it starts and ends, or press “Bring back” if the edges are right." : "“Bring back” uses it again.";
    const measureNow = () => this.changed((this.asked = true));
    fill(
      this.banners,
      this.failure,
      this.fault && el("p.banner.bad", { role: "alert" }, `It could not be measured. ${this.fault}`),
      draft.isExcluded && el("p.banner.bad", {}, `This recording is left out of the results. ${why} ${remedy}`),
      view?.warnings.map((warning) => el(`p.banner.${warning.startsWith("Excluded") ? "bad" : ""}`, {}, plain(warning))),
      view?.unmeasured && !this.measuring &&
        el("p.banner", {}, "It has not been measured like this, and that may take minutes. ", button("Measure it now", measureNow)),
      !view && this.measuring && el("p.quiet", {}, "Measuring. If it has not been measured before, that can take a minute."),
    );
  }

  async save(andNext) {
    const name = document.getElementById("name");
    document.activeElement?.blur(); // Takes half-typed text.
    if (this.isSaving) return;
    name.value = name.value.trim() || (prompt("What is your name? It is saved with each check.")?.trim() ?? "");
    if (!name.value) return toast("Not saved: type your name at the top right.");
    localStorage.setItem("name", name.value);
    const { draft } = this;
    const before = { changes: draft.saved, checked: draft.about.checked, warnings: this.firstView?.warnings ?? [] };
    this.isSaving = true;
    await Promise.race([this.measuring, new Promise((done) => setTimeout(done, WAIT_FOR_SCORE_MS))]);
    try {
      await draft.save(name.value, true, this.view?.warnings ?? []);
      this.failure = null;
      queue.mark(this.about.id, "checked");
      toast(`Saved ${this.about.participant}. `, button("Undo", () => takeBack(draft, before, name.value)));
      if (andNext && !this.signal.aborted) this.goOn();
    } catch (error) {
      this.failure = this.notSaved(error, andNext);
      if (this.signal.aborted) toast(`${this.about.participant} was not saved. ${error.message}`);
      scrollTo(0, 0);
    }
    this.isSaving = false;
    this.showState();
  }

  notSaved({ message, theirs }, andNext) {
    const banner = (...content) => el("p.banner.bad", { role: "alert" }, el("b", {}, "Not saved. "), content);
    if (!theirs) return banner(`${message} Your changes are still here. `, button("Try again", () => this.save(andNext)));
    const showTheirs = () => {
      this.failure = null;
      this.draft.takeTheirs(theirs);
      this.changed();
    };
    const overwrite = () => this.save(andNext, (this.about.version = theirs.version));
    return banner(
      `${theirs.saves.at(-1)?.by ?? "Someone"} changed this recording after you opened it. Your changes are still here. `,
      button("Show theirs (Undo brings back mine)", showTheirs),
      " ",
      button("Save mine over theirs", overwrite),
    );
  }

  goOn() {
    location.hash = queue.next(this.about.id)?.id ?? "";
  }

  onKey(event) {
    const { target, key } = event;
    const isTyping = target.matches("input:not([type=radio], [type=checkbox]), textarea");
    const hasTyped = isTyping && target.value !== target.dataset.began;
    const step = (seconds) => () => this.player?.seek(Math.max(0, this.player.time + seconds));
    // The key's place serves where the keyboard types Thai.
    const letter = /^[a-z]$/i.test(key) ? key.toLowerCase() : event.code.replace("Key", "").toLowerCase();
    const withControl = { enter: () => this.save(true), s: () => this.save(false), z: !hasTyped && (() => this.undo()) };
    const alone = { space: () => this.player?.toggle(), arrowleft: step(-2), arrowright: step(2), n: () => this.goOn() };
    // Space still presses a control that was reached by the keyboard.
    const isTaken = isTyping || target.matches("select, :is(button, input, summary):focus-visible");
    const isControl = event.ctrlKey || event.metaKey;
    const action = isControl ? withControl[letter.replace("numpad", "")] : !isTaken && alone[letter];
    if (!action || event.altKey || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    action();
  }
}

/** Save what stood before the last save, and return to the recording. */
async function takeBack(draft, { changes, checked, warnings }, by) {
  draft.change((now) => Object.assign(now, changes));
  try {
    await draft.save(by, checked, warnings);
    queue.mark(draft.about.id, checked ? "checked" : "to check");
    toast("The save was undone.");
  } catch (error) {
    toast(`The save could not be undone. ${error.message}`);
  }
  location.hash = draft.about.id;
  draft.onChange();
}
