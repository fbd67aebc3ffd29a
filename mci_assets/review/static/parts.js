// What every screen uses. Text reaches the page only as text nodes, never as markup.

export function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (key.includes("-") || key === "role") node.setAttribute(key, value);
    else node[key] = value;
  }
  node.append(...present(children));
  return node;
}

export const fill = (node, ...children) => node.replaceChildren(...present(children));
const present = (children) => children.flat(Infinity).filter(Boolean);

export const button = (label, onclick, properties = {}, kind = "") =>
  el(`button.${kind}`, { type: "button", onclick, ...properties }, label);

/** Draw a part of the page anew, and leave the cursor and any half-typed text where they were. */
export function redraw(node, ...children) {
  const active = node.contains(document.activeElement) ? document.activeElement : null;
  const { value, selectionStart, selectionEnd } = active ?? {};
  const isTyping = active?.dataset.began !== undefined && active.dataset.began !== value;
  if (active) active.onchange = active.onblur = null;
  fill(node, children);
  const again = active?.dataset.key && node.querySelector(`[data-key="${CSS.escape(active.dataset.key)}"]`);
  if (!again) return;
  if (isTyping) again.value = value;
  again.dataset.restored = "yes";
  again.focus({ preventScroll: true });
  if (typeof selectionStart === "number") again.setSelectionRange(selectionStart, selectionEnd);
}

/** A box whose text is taken on Enter or on leaving it. Escape puts the old text back. */
export function textBox(key, text, take, properties = {}, tag = "input") {
  const box = el(tag, { value: text, spellcheck: false, "data-key": key, "data-began": text, ...properties });
  const commit = () => {
    if (box.value === box.dataset.began) return;
    box.dataset.began = box.value;
    take(box.value.trim());
  };
  box.onblur = () => {
    commit();
    properties.onblur?.();
  };
  box.onkeydown = (event) => {
    if (event.isComposing) return; // Enter also picks a Chinese character.
    if (event.key === "Escape") box.value = box.dataset.began;
    if (event.key === "Escape" || event.key === "Enter") {
      event.preventDefault();
      box.blur();
    }
  };
  return box;
}

export async function ask(path, method = "GET", body = undefined) {
  const options = body && { method, body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  let response;
  try {
    response = await fetch(`/api/${path}`, options);
  } catch {
    throw new Error("The review program is not running. Open it again, then try once more in this tab.");
  }
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  const refused = "This tab is from an earlier start of the review program. Open the program again.";
  throw Object.assign(new Error(answer.error ?? refused), answer);
}

export function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** Make a sentence of a reason, without its advice on columns, which the page has controls for. */
export function plain(reason) {
  const text = reason
    .replace(/; [^;]*(`|name_tag|mci review).*$/, "")
    .replace(" in `mci review`", " here")
    .replace(/^Excluded: (?=excluded)/, "")
    .replaceAll("`", "")
    .replace(/\.$/, "");
  return `${text[0].toUpperCase()}${text.slice(1)}.`;
}

let toastTimer;
export function toast(...content) {
  const box = document.getElementById("toast");
  fill(box, content);
  box.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), 7000);
}
