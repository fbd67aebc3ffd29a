// One recording's changes, with their history. They outlive the screen, so leaving it loses nothing.

import { ask } from "./parts.js";

export const drafts = new Map();
const NONE = { exclude: null, cells: {}, words: [], turns: [], confirmed: false };
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export class Draft {
  static async open(id) {
    const about = await ask(`recordings/${encodeURIComponent(id)}`);
    const known = drafts.get(id);
    if (!known || (!known.isUnsaved && known.about.version !== about.version)) drafts.set(id, new Draft(about));
    return drafts.get(id);
  }

  constructor(about) {
    this.about = about;
    this.changes = this.saved = about.changes;
    this.history = [];
    this.onChange = () => {};
  }

  get isUnsaved() {
    return !same(this.changes, this.saved);
  }

  get isCorrected() {
    return !same(this.changes, NONE);
  }

  get isExcluded() {
    return this.changes.exclude ?? Boolean(this.about.left_out);
  }

  cell(name) {
    return this.changes.cells[name] ?? this.about.cells[name] ?? "";
  }

  change(edit) {
    const changed = structuredClone(this.changes);
    edit(changed);
    if (same(changed, this.changes)) return;
    this.history.push(this.changes);
    this.changes = changed;
    this.onChange();
  }

  setCells(cells, also = () => {}) {
    this.change((changes) => {
      for (const [name, cell] of Object.entries(cells)) {
        if (cell === (this.about.cells[name] ?? "")) delete changes.cells[name];
        else changes.cells[name] = cell;
      }
      also(changes);
    });
  }

  /** An edit is never taken out of the list, so that rows on screen keep pointing at the right one. */
  editWords(row, values) {
    this.change(({ words }) => {
      const isSame = (edit) => ["was", "number", "start_s"].every((key) => edit[key] === row.edit[key]);
      row.index ??= row.edit.was && words.some(isSame) ? words.findIndex(isSame) : words.length;
      words[row.index] = row.edit = { ...row.edit, ...values };
    });
  }

  undo() {
    if (!this.history.length) return;
    this.changes = this.history.pop();
    this.onChange();
  }

  removeAll() {
    this.change((changes) => Object.assign(changes, structuredClone(NONE)));
  }

  takeTheirs(theirs) {
    Object.assign(this.about, theirs);
    this.saved = theirs.changes;
    this.change((changes) => Object.assign(changes, theirs.changes));
  }

  async save(by, checked, warnings_seen) {
    const { changes, about } = this;
    const body = { changes, version: about.version, by, checked, warnings_seen };
    Object.assign(about, await ask(`recordings/${about.id}`, "PUT", body));
    this.saved = changes;
  }
}
