// The first screen: every recording of the study, with the doubtful ones first.

import { drafts } from "./draft.js";
import { ask, button, el, fill, plain } from "./parts.js";

const ROWS_AT_ONCE = 150;
const STATES = { doubtful: "Needs a look", "to check": "Not checked", checked: "Checked" };
const RUNS = {
  running: "Updating the results. You can go on checking.",
  finished: "The results were updated.",
  failed: "The results could not be updated. The review program's own window says why.",
};

export const queue = {
  search: "",
  test: "",

  async load() {
    Object.assign(this, await ask("queue"));
    document.getElementById("study").textContent = `Review: ${this.study}`;
    this.showProgress();
  },

  showProgress() {
    const checked = this.rows.filter((row) => row.state === "checked").length;
    Object.assign(document.getElementById("bar"), { max: this.rows.length, value: checked });
    document.getElementById("progress").textContent = `${checked} of ${this.rows.length} checked`;
  },

  mark(id, state) {
    this.rows.filter((row) => row.id === id).forEach((row) => (row.state = state));
    this.showProgress();
  },

  chosen() {
    const search = this.search.trim().toLowerCase();
    const isFound = (row) => [row.participant, row.file, row.id].some((t) => t.toLowerCase().includes(search));
    return this.rows.filter((row) => isFound(row) && (!this.test || row.test === this.test));
  },

  /** Give the next recording that is still to be checked, going round to the top. */
  next(id) {
    const rows = this.chosen();
    const here = rows.findIndex((row) => row.id === id);
    return [...rows.slice(here + 1), ...rows.slice(0, Math.max(0, here))].find((row) => row.state !== "checked");
  },

  show(screen, signal) {
    const [top, list] = [el("div"), el("div")];
    let most = ROWS_AT_ONCE;
    const draw = () => {
      const rows = this.chosen();
      const showMore = () => draw((most += 10 * ROWS_AT_ONCE));
      fill(top, this.heading(refresh));
      fill(
        list,
        rows.length ? table(rows.slice(0, most)) : el("p.quiet", {}, "No recording matches."),
        rows.length > most && button(`Show more (${rows.length - most} left)`, showMore),
      );
    };
    const refresh = async () => {
      await this.load();
      if (signal.aborted) return;
      draw();
      if (this.run === "running") setTimeout(() => signal.aborted || refresh(), 4000);
    };
    const choose = (name) => (event) => draw((this[name] = event.target.value));
    const tests = [...new Set(this.rows.map((row) => row.test))].sort();
    const filters = el(
      "p.row",
      {},
      el("input", { type: "search", placeholder: "Find a participant", value: this.search, oninput: choose("search") }),
      el(
        "select",
        { "aria-label": "Test", onchange: choose("test") },
        el("option", { value: "" }, "All tests"),
        tests.map((test) => el("option", { value: test, selected: test === this.test }, test)),
      ),
    );
    fill(screen, top, filters, list);
    draw();
    if (this.run === "running") refresh();
  },

  heading(refresh) {
    const first = this.next();
    const doubtful = this.rows.filter((row) => row.state === "doubtful").length;
    const unmeasured = this.rows.filter((row) => row.measured === false).length;
    const update = () => ask("run", "POST", {}).then(refresh, (error) => alert(error.message));
    const start = () => (location.hash = first.id);
    return [
      el(
        "div.row",
        {},
        el("h1.grow", {}, first ? "Recordings to check" : "Everything here is checked"),
        button("Update the results", update, { disabled: this.run === "running" }),
        first && button("Start checking", start, {}, "primary"),
      ),
      el(
        "p.quiet",
        {},
        doubtful > 0 && `${doubtful} need${doubtful > 1 ? "" : "s"} a look, and come${doubtful > 1 ? "" : "s"} first. `,
        "Diagnoses are hidden. What you save reaches the study's results when they are next updated.",
      ),
      RUNS[this.run] && el(`p.banner.${this.run === "failed" ? "bad" : "good"}`, { role: "status" }, RUNS[this.run]),
      unmeasured > 0 &&
        this.run !== "running" &&
        el("p.banner", {}, `Not measured yet: ${unmeasured}. Update the results to find which of them need a look.`),
      this.problems > 0 &&
        el(
          "p.banner.bad",
          {},
          `Problems in the study's files: ${this.problems}. Recordings may be missing here. ` +
            "Tell whoever runs the study: the command “mci check” lists them.",
        ),
    ];
  },
};

function table(rows) {
  const heads = ["Participant", "Visit", "Test", "State", "Why"].map((head) => el("th", {}, head));
  return el("table.queue", {}, el("thead", {}, el("tr", {}, heads)), el("tbody", {}, rows.map(line)));
}

function line(row) {
  const state = drafts.get(row.id)?.isUnsaved
    ? el("span.tag.unsaved", {}, "Not saved")
    : el(`span.tag.${row.state.replace(" ", "-")}`, {}, STATES[row.state]);
  return el(
    "tr",
    { onclick: () => (location.hash = row.id) },
    el("td", {}, el("a", { href: `#${row.id}` }, row.participant)),
    el("td", {}, row.visit),
    el("td", {}, row.test),
    el("td", {}, state, row.state === "checked" && row.by && el("span.quiet", {}, ` by ${row.by}`)),
    el("td", {}, row.reasons.map(plain).join(" ")),
  );
}
