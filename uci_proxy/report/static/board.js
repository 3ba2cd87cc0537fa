// Pieces, marks and arrows over the empty board, and moves by click or drag.

const SIDE = 45;
const CASTLING = { e1h1: "e1g1", e1a1: "e1c1", e8h8: "e8g8", e8a8: "e8c8" };
const PIECE_NAMES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };

function piecesOf(fen) {
  const pieces = new Map();
  fen.split(" ")[0].split("/").forEach((row, index) => {
    [...row.replace(/\d/g, (gap) => " ".repeat(gap))].forEach((letter, file) => {
      if (letter !== " ") pieces.set("abcdefgh"[file] + (8 - index), letter);
    });
  });
  return pieces;
}

class Board {
  shown = { fen: "8/8/8/8/8/8/8/8", legal: [], last: "", arrows: [], flipped: false };
  held = null;

  constructor(frame, play) {
    this.svg = frame.querySelector("svg + svg");
    this.chooser = frame.querySelector("#promotion");
    this.play = play;
    this.svg.addEventListener("pointerdown", (event) => this.press(event));
    this.svg.addEventListener("pointermove", (event) => this.drag(event));
    this.svg.addEventListener("pointerup", (event) => this.release(event));
    this.svg.addEventListener("pointercancel", () => this.draw());
    // A finger on a piece drags it; anywhere else it scrolls the page.
    this.svg.addEventListener("touchstart", (event) => this.held && event.preventDefault(), { passive: false });
    // The tap that opens the choice ends in a click on it, which chooses nothing.
    this.chooser.addEventListener("pointerdown", () => this.isChoosing = true);
    this.chooser.addEventListener("click", ({ target, detail }) => {
      if (detail && !this.isChoosing) return;
      this.chooser.hidden = true;
      if (target.dataset.piece) play(this.promotion + target.dataset.piece);
    });
  }

  show(changes) {
    if (changes.fen && changes.fen !== this.shown.fen) {
      this.held = null;
      this.chooser.hidden = true;
    }
    Object.assign(this.shown, changes);
    this.draw();
  }

  corner(square) {
    const place = ["abcdefgh".indexOf(square[0]), 8 - square[1]];
    return place.map((step) => SIDE * (this.shown.flipped ? 7 - step : step));
  }

  point({ clientX, clientY }) {
    const { left, top, width } = this.svg.getBoundingClientRect();
    return [clientX - left, clientY - top].map((pixels) => (pixels * 8 * SIDE) / width);
  }

  squareAt(event) {
    const steps = this.point(event).map((at) => Math.floor(at / SIDE));
    const [file, row] = steps.map((step) => (this.shown.flipped ? 7 - step : step));
    return "abcdefgh"[file] + (8 - row);
  }

  press(event) {
    const square = this.squareAt(event);
    if (event.button || this.tryMove(square)) return;
    this.held = this.shown.legal.some((move) => move.startsWith(square)) ? square : null;
    this.draw();
    this.svg.setPointerCapture(event.pointerId);
  }

  drag(event) {
    const piece = event.buttons && this.held && this.svg.querySelector(`[data-on=${this.held}]`);
    if (!piece) return;
    const [x, y] = this.point(event).map((at) => at - SIDE / 2);
    piece.setAttribute("transform", `translate(${x} ${y})`);
    this.svg.append(piece);
  }

  release(event) {
    this.tryMove(this.squareAt(event));
    this.draw();
  }

  tryMove(to) {
    const isKing = /k/i.test(piecesOf(this.shown.fen).get(this.held) ?? "");
    const names = [this.held + to, isKing && CASTLING[this.held + to]];
    const moves = this.shown.legal.filter((move) => names.includes(move.slice(0, 4)));
    if (!moves.length) return false;
    this.promotion = this.held + to;
    this.isChoosing = false;
    this.held = null;
    if (moves.length === 1) this.play(moves[0]);
    else this.chooser.hidden = false;
    return true;
  }

  add(tag, attributes, text = "") {
    const element = document.createElementNS(this.svg.namespaceURI, tag);
    for (const entry of Object.entries(attributes)) element.setAttribute(...entry);
    element.textContent = text;
    this.svg.append(element);
  }

  draw() {
    const { fen, legal, last, arrows, flipped } = this.shown;
    this.svg.replaceChildren();
    const marks = [[last.slice(0, 2), "last"], [last.slice(2, 4), "last"], [this.held, "held"]];
    for (const [square, kind] of marks.filter(([square]) => square)) {
      const [x, y] = this.corner(square);
      this.add("rect", { x, y, width: SIDE, height: SIDE, class: kind });
    }
    for (let step = 0; step < 8; step++) {
      const index = flipped ? 7 - step : step;
      this.add("text", { x: SIDE * (step + 1) - 5, y: 8 * SIDE - 1.5 }, "abcdefgh"[index]);
      this.add("text", { x: 1, y: SIDE * step + 6.5 }, 8 - index);
    }
    for (const [square, letter] of piecesOf(fen)) {
      const name = `${letter < "a" ? "white" : "black"}-${PIECE_NAMES[letter.toLowerCase()]}`;
      const transform = `translate(${this.corner(square)})`;
      this.add("use", { href: `#${name}`, transform, "data-on": square });
    }
    for (const [move, weight] of this.held ? [] : arrows) this.drawArrow(move, weight);
    for (const move of legal.filter((move) => move.startsWith(this.held))) {
      const [cx, cy] = this.corner(move.slice(2, 4)).map((at) => at + SIDE / 2);
      this.add("circle", { cx, cy, r: 6, class: "target" });
    }
  }

  drawArrow(move, weight) {
    const [[x, y], [toX, toY]] = [move.slice(0, 2), move.slice(2, 4)].map((s) => this.corner(s));
    const length = Math.hypot(toX - x, toY - y);
    const half = 1.5 + 3.5 * weight;
    const neck = length - 3.5 * half;
    const side = [[10, half], [neck, half], [neck, 2.5 * half]];
    const points = [...side, [length, 0], ...side.map(([along, out]) => [along, -out]).reverse()];
    const angle = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
    const transform = `translate(${x + SIDE / 2} ${y + SIDE / 2}) rotate(${angle})`;
    this.add("polygon", { points, transform, class: "arrow", opacity: 0.4 + 0.35 * weight });
  }
}
