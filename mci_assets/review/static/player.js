// Playing a recording, or stretches of it, and fetching its waveform.

import { ask, el } from "./parts.js";

export const PEAKS_PER_S = 50;
const PIECE_S = 120;

export class Player {
  constructor(about, signal) {
    Object.assign(this, { about, signal, spans: [], loudest: 1, onFrame() {}, onPeaks() {} });
    this.media = el(about.media === "video" ? "video" : "audio", { preload: "metadata" });
    this.peaks = new Int32Array((Math.ceil(about.length_s / PIECE_S) + 1) * PIECE_S * PEAKS_PER_S);
    this.media.onplay = this.media.onpause = this.media.onseeked = () => this.follow();
    signal.addEventListener("abort", () => {
      this.media.removeAttribute("src");
      this.media.load();
      this.context?.close();
    });
  }

  get time() {
    return this.media.currentTime;
  }

  /** Use this track and channel. The waveform near `firstS` comes first. */
  async listenTo(track, channel, firstS) {
    const query = new URLSearchParams({ track: track || 1, ...(channel && { channel }) }).toString();
    if (query === this.query) return;
    this.query = query;
    const path = `recordings/${this.about.id}`;
    this.media.src = `/api/${path}/${this.about.media}?${query}`;
    this.media.currentTime = firstS;
    const pieces = [...Array(Math.ceil(this.about.length_s / PIECE_S)).keys()];
    const distance = (piece) => Math.abs((piece + 0.5) * PIECE_S - firstS);
    for (const piece of pieces.sort((a, b) => distance(a) - distance(b))) {
      const levels = await ask(`${path}/peaks?${query}&piece=${piece}`).catch(() => null);
      if (!levels || this.signal.aborted || query !== this.query) return;
      this.peaks.set(levels, piece * PIECE_S * PEAKS_PER_S);
      this.loudest = Math.max(this.loudest, ...levels);
      this.onPeaks();
    }
  }

  /** Play these stretches one after another, or with none go on from where it stopped. */
  play(spans = []) {
    this.spans = [...spans];
    if (spans.length) this.media.currentTime = Math.max(0, spans[0][0]);
    if (!this.context) {
      this.context = new AudioContext();
      this.volume = new GainNode(this.context);
      this.context.createMediaElementSource(this.media).connect(this.volume).connect(this.context.destination);
    }
    // Clinic recordings are often too quiet for a laptop's speakers.
    this.volume.gain.value = this.loudest > 1 ? Math.min(20, Math.max(1, 8000 / this.loudest)) : 1;
    this.media.play().catch(() => {}); // A later click may interrupt it.
  }

  toggle() {
    if (this.media.paused) this.play();
    else this.media.pause();
  }

  seek(seconds) {
    this.spans = [];
    this.media.currentTime = seconds;
    this.onFrame();
  }

  follow() {
    cancelAnimationFrame(this.frame);
    if (this.spans.length && this.time >= this.spans[0][1]) {
      this.spans.shift();
      if (this.spans.length) this.media.currentTime = this.spans[0][0];
      else this.media.pause();
    }
    this.onFrame();
    if (!this.media.paused) this.frame = requestAnimationFrame(() => this.follow());
  }
}
