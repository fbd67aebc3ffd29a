// Which screen is shown: the queue, or the recording named after # in the address.

import { drafts } from "./draft.js";
import { el, fill } from "./parts.js";
import { queue } from "./queue.js";
import { openRecording } from "./recording.js";

const screen = document.getElementById("screen");
const name = document.getElementById("name");
let visit = new AbortController();

async function route() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const id = location.hash.slice(1);
  try {
    if (!id || !queue.rows) await queue.load();
    if (signal.aborted) return;
    await (id ? openRecording(screen, id, signal) : queue.show(screen, signal));
    scrollTo(0, 0);
  } catch (error) {
    if (signal.aborted) return;
    const back = id && el("a", { href: "#" }, "Back to all recordings");
    fill(screen, el("p.banner.bad", { role: "alert" }, error.message), back);
  }
}

name.value = localStorage.getItem("name") ?? "";
name.onchange = () => localStorage.setItem("name", name.value);
addEventListener("hashchange", route);
addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some((draft) => draft.isUnsaved)) event.preventDefault();
});
route();
