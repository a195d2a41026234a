// A harbour at dusk. Each part suits a filter: hard outlines for edges, windows and spokes for
// blur and sharpen, smooth gradients for invert, and a clock that tells frames apart.

import type { Size } from "../settings.ts";

type Pen = CanvasRenderingContext2D;

export const HARBOUR_SIZE: Size = { width: 252, height: 124 };

const { width: WIDTH, height: HEIGHT } = HARBOUR_SIZE;
/** Sky and water go on this far, to fill taller frames. */
const BLEED = HEIGHT;
const HORIZON = 96;
const SUN_X = 105;
const TURN = 2 * Math.PI;
const NIGHT = "#0a0c24";
const CREAM = "#fff6e0";
const GOLD = "#ffd166";
const CABINS = ["#ff8a70", GOLD, "#5ff0cf", "#9fd0ff"];

export function drawHarbour(pen: Pen, seconds: number): void {
  drawSky(pen, seconds);
  drawSkyline(pen, seconds);
  drawWheel(pen, seconds);
  drawWater(pen, seconds);
  drawBoat(pen, seconds);
  drawTitle(pen, seconds);
}

/** A repeatable scatter over 0..1, so that stars and windows stay where they are. */
function scatter(index: number): number {
  return ((index * index * 7919 + index * 104_729) % 1009) / 1009;
}

function disc(pen: Pen, colour: string, x: number, y: number, radius: number): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.fill();
}

function polygon(pen: Pen, colour: string, ...corners: [number, number][]): void {
  pen.fillStyle = colour;
  pen.beginPath();
  for (const [x, y] of corners) pen.lineTo(x, y);
  pen.fill();
}

function drawSky(pen: Pen, seconds: number): void {
  const sky = pen.createLinearGradient(0, 0, 0, HORIZON);
  sky.addColorStop(0, "#0d1240");
  sky.addColorStop(0.45, "#4a2178");
  sky.addColorStop(0.75, "#c2417a");
  sky.addColorStop(1, "#ffa55c");
  pen.fillStyle = sky;
  pen.fillRect(0, -BLEED, WIDTH, HEIGHT + BLEED);
  pen.fillStyle = CREAM;
  for (let star = 1; star <= 30; star++) {
    pen.globalAlpha = 0.6 + 0.4 * Math.sin(seconds * 1.3 + star);
    pen.fillRect(Math.floor(scatter(star) * WIDTH), Math.floor(scatter(star + 99) * 48), 1, 1);
  }
  pen.globalAlpha = 1;
  disc(pen, "#ffe9a8", SUN_X, 68 + 5 * Math.sin(seconds / 4), 24);
}

function drawSkyline(pen: Pen, seconds: number): void {
  for (let block = 0; block < 11; block++) {
    const left = block * 14;
    const top = HORIZON - 9 - Math.floor(scatter(block + 7) * 12) - 3 * Math.abs(block - 7);
    pen.fillStyle = NIGHT;
    pen.fillRect(left, top, 12, HORIZON - top);
    pen.fillStyle = GOLD;
    for (let y = top + 3; y < HORIZON - 3; y += 5) {
      for (const x of [left + 3, left + 7]) {
        const lit = Math.sin(scatter(x * 31 + y) * TURN + seconds / 3) > -0.2;
        if (lit) pen.fillRect(x, y, 2, 2);
      }
    }
  }
}

function drawWheel(pen: Pen, seconds: number): void {
  const radius = 36;
  const spokes = 12;
  pen.save();
  pen.translate(203, 48);
  pen.strokeStyle = CREAM;
  for (const [ring, thickness] of [
    [radius, 2],
    [radius * 0.6, 0.8],
  ]) {
    pen.lineWidth = thickness;
    pen.beginPath();
    pen.arc(0, 0, ring, 0, TURN);
    pen.stroke();
  }
  for (let spoke = 0; spoke < spokes; spoke++) {
    const angle = (spoke / spokes) * TURN + seconds * 0.14;
    const x = radius * Math.cos(angle);
    const y = radius * Math.sin(angle);
    pen.beginPath();
    pen.moveTo(0, 0);
    pen.lineTo(x, y);
    pen.stroke();
    disc(pen, NIGHT, x, y, 5.5);
    disc(pen, CABINS[spoke % CABINS.length], x, y, 4.3);
  }
  polygon(pen, NIGHT, [0, -4], [21, 48], [16, 48], [0, 7], [-16, 48], [-21, 48]);
  disc(pen, CREAM, 0, 0, 4.5);
  pen.restore();
}

function drawWater(pen: Pen, seconds: number): void {
  const water = pen.createLinearGradient(0, HORIZON, 0, HEIGHT);
  water.addColorStop(0, "#123a63");
  water.addColorStop(1, NIGHT);
  pen.fillStyle = water;
  pen.fillRect(0, HORIZON, WIDTH, HEIGHT - HORIZON + BLEED);
  for (let row = 0; row < 6; row++) {
    const y = HORIZON + 3 + row * 4;
    const half = 21 - 2 * row + 4 * Math.sin(seconds * 1.7 + row * 2.1);
    pen.fillStyle = GOLD;
    pen.fillRect(SUN_X - half + 3 * Math.sin(seconds + row), y, 2 * half, 1);
    pen.fillStyle = "#57b8d9";
    pen.fillRect(
      ((scatter(row + 40) * WIDTH + seconds * (2 + row)) % (WIDTH + 20)) - 20,
      y + 2,
      14,
      1,
    );
  }
}

function drawBoat(pen: Pen, seconds: number): void {
  pen.save();
  pen.translate(((150 + seconds * 9) % (WIDTH + 44)) - 22, 113 + Math.sin(seconds * 1.9));
  pen.rotate(0.06 * Math.sin(seconds * 1.4));
  polygon(pen, CREAM, [0, -36], [0, -3], [-17, -3]);
  polygon(pen, "#5ff0cf", [2, -30], [16, -3], [2, -3]);
  polygon(pen, "#ff8a70", [-19, 0], [20, 0], [13, 7], [-14, 7]);
  pen.restore();
}

function drawTitle(pen: Pen, seconds: number): void {
  pen.fillStyle = CREAM;
  pen.font = "bold 25px Georgia, serif";
  pen.fillText("Veilcast", 9, 28, 112);
  const minutes = String(Math.floor(seconds / 60)).padStart(2, "0");
  pen.font = "bold 10px ui-monospace, monospace";
  pen.fillText(
    `${minutes}:${(Math.floor((seconds % 60) * 10) / 10).toFixed(1).padStart(4, "0")}`,
    10,
    42,
  );
}
