// Draws one frame of a shot, from near and from afar.
import type { Shot } from "../engine/protocol";
import type { Section } from "../setup/setup";
import type { Sheet } from "../ui/canvas";
import { clamp, reading, rounded } from "../ui/numbers";
import { Plane, largest, type Point } from "../ui/plane";
import { presentColour, type LoggedShot } from "./shot_log";

/** In pixels. */
const labelWidth = 62;

export interface Scene {
  machine: Section;
  shot: Shot;
  frame: number;
  earlier: LoggedShot[];
}

function pathOf({ frames }: Shot, last = frames.t.length - 1): Point[] {
  return [...frames.x.subarray(0, last + 1)].map((x, i) => [x, frames.y[i]]);
}

function drawGround(plane: Plane): void {
  const { left, right, bottom } = plane.bounds;
  plane.fill(
    [
      [
        [left, 0],
        [right, 0],
        [right, bottom],
        [left, bottom],
      ],
    ],
    { colour: "ground" },
  );
  plane.grid("x (m)", "y (m)");
}

function drawMachine(plane: Plane, { machine, shot, frame }: Scene): void {
  const { frames, release } = shot;
  const at = (part: "tip" | "hinge" | "counterweight"): Point => [
    frames[`${part}_x`][frame],
    frames[`${part}_y`][frame],
  ];
  const height = machine.l3 as number;
  const thickness = Math.max(0.045 * height * plane.scale[0], 1);
  const ball: Point = [frames.x[frame], frames.y[frame]];
  const foot = 0.5 * height;
  plane.line(
    [
      [-foot, 0],
      [0, height],
      [foot, 0],
      [-foot, 0],
    ],
    { colour: "faint", width: 0.7 * thickness },
  );
  if (frames.t[frame] <= (release?.t ?? Infinity)) {
    plane.line([at("tip"), ball], { colour: "ink", width: 1.2 });
  }
  plane.line([at("tip"), at("hinge")], { colour: "wood", width: thickness });
  plane.line([at("hinge"), at("counterweight")], { colour: "ink", width: 0.4 * thickness });
  plane.dots([at("counterweight")], 2.6 * thickness, { colour: "ink" });
  plane.dots([[0, height]], 0.45 * thickness, { colour: "ink" });
  plane.line(pathOf(shot, frame), { colour: presentColour, width: 2, opacity: 0.8 });
  plane.dots([ball], Math.max(thickness, 4), { colour: presentColour });
}

function drawEarlier(plane: Plane, { earlier }: Scene): void {
  for (const { shot, colour } of earlier) {
    plane.line(pathOf(shot), { colour, width: 1.2, opacity: 0.7 });
  }
}

/** Under each landing, in two rows. The newest shots come first where there is no room for all. */
function labelRanges(plane: Plane, { shot, frame, earlier }: Scene): void {
  const present = { shot, colour: presentColour, number: 0 };
  const hasLanded = frame === shot.frames.t.length - 1;
  const rows: number[][] = [[], []];
  for (const one of [...(hasLanded ? [present] : []), ...earlier.toReversed()]) {
    const range = one.shot.landing?.range;
    if (range === undefined) continue;
    const [across, down] = plane.pixel([range, 0]);
    if (one !== present) plane.dots([[range, 0]], 3, { colour: one.colour });
    const middle = clamp(across, labelWidth / 2, plane.sheet.width - labelWidth / 2);
    const row = rows.findIndex((taken) => taken.every((x) => Math.abs(x - middle) > labelWidth));
    if (row < 0) continue;
    rows[row].push(middle);
    const text = `${one === present ? "" : `${one.number}: `}${rounded(range, 3)} m`;
    plane.label(text, [middle, down + 17 + 14 * row], "center", one.colour);
  }
}

export function drawCloseUp(sheet: Sheet, scene: Scene): void {
  const { l2, l3, l5 } = scene.machine as Record<string, number>;
  const reach = l2 + l5;
  const bounds = {
    left: -1.02 * reach,
    right: 0.6 * reach,
    bottom: -0.14 * reach,
    top: l3 + 1.1 * reach,
  };
  const plane = new Plane(sheet, bounds);
  drawGround(plane);
  drawEarlier(plane, scene);
  drawMachine(plane, scene);
  plane.caption("Close-up");
}

export function drawField(sheet: Sheet, scene: Scene): void {
  const { machine } = scene;
  const shots = [scene, ...scene.earlier].map(({ shot }) => shot);
  const xs = shots.flatMap(({ frames }) => [...frames.x].filter(Number.isFinite));
  const size = 2 * (machine.l2 as number);
  const [left, right] = [Math.min(-size, ...xs), Math.max(size, ...xs)];
  const highest = Math.max(size, ...shots.map(({ frames }) => largest(frames.y)));
  const margin = 0.08 * (right - left);
  // The ground stays near the lower edge, whichever side limits the scale.
  const tall = Math.max(1.6 * highest, ((right - left + 2 * margin) * sheet.height) / sheet.width);
  const below = (tall * 54) / sheet.height;
  const plane = new Plane(sheet, {
    left: left - margin,
    right: right + margin,
    bottom: -below,
    top: tall - below,
  });
  drawGround(plane);
  drawEarlier(plane, scene);
  drawMachine(plane, scene);
  labelRanges(plane, scene);
  const wind = machine.wind_speed as number;
  plane.caption(
    wind === 0 ? "Whole flight" : `Whole flight, in a wind of ${reading(wind, "m/s", 3)}`,
  );
}
