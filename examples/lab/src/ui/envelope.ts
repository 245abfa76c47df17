// A series of any length in bounded room. Each group of samples is kept as its least and its
// greatest, in their order, so that a plot of it has every peak. A series of times stays in step.

const mostKept = 4000;

function extremes(values: number[]): number[] {
  if (values.length <= 2) return values;
  const finite = values.filter(Number.isFinite);
  if (finite.length === 0) return [NaN, NaN];
  let [least, greatest] = [0, 0];
  finite.forEach((value, i) => {
    if (value < finite[least]) least = i;
    if (value > finite[greatest]) greatest = i;
  });
  return [finite[Math.min(least, greatest)], finite[Math.max(least, greatest)]];
}

export class Envelope {
  private kept: number[] = [];
  private pending: number[] = [];
  private groupSize = 2;

  add(value: number): void {
    this.pending.push(value);
    if (this.pending.length < this.groupSize) return;
    this.kept.push(...extremes(this.pending));
    this.pending = [];
    if (this.kept.length === mostKept) this.halve();
  }

  /** In step with `times`, which may be of a run that has gone on for longer. */
  values(times: Envelope = this): number[] {
    while (this.groupSize < times.groupSize) this.halve();
    return [...this.kept, ...extremes(this.pending)];
  }

  private halve(): void {
    const old = [...this.kept, ...extremes(this.pending)];
    [this.kept, this.pending] = [[], []];
    for (let i = 0; i < old.length; i += 4) this.kept.push(...extremes(old.slice(i, i + 4)));
    this.groupSize *= 2;
  }
}
