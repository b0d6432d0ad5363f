// Exact fractions.

// What this implementation leaves to `verify`. It is never a pass.
export class Beyond extends Error {}

export const abs = (n) => (n < 0n ? -n : n);
export const bits = (n) => n.toString(2).length;

export function gcd(a, b) {
  while (b) [a, b] = [b, a % b];
  return abs(a);
}

export class Rational {
  constructor(n, d = 1n) {
    [n, d] = [BigInt(n), BigInt(d)];
    if (!d) throw new Beyond("division by zero");
    const common = d < 0n ? -gcd(n, d) : gcd(n, d);
    this.n = n / common;
    this.d = d / common;
  }

  // The value of a decimal, and the worth of its last digit.
  static written(text) {
    const parts = /^([-+]?)(\d{0,4000})(?:\.(\d{0,4000}))?(?:e([-+]?\d+))?$/i.exec(text);
    const [, sign, whole, fraction = "", exponent = 0] = parts ?? [];
    if (!parts || !(whole + fraction) || Math.abs(exponent) > 20000) throw new Beyond("not a decimal");
    const power = BigInt(exponent - fraction.length);
    const unit = power < 0n ? new Rational(1n, 10n ** -power) : new Rational(10n ** power);
    return { value: new Rational(BigInt(sign + whole + fraction)).times(unit), unit };
  }

  static of(value) {
    if (typeof value === "boolean" || Number.isSafeInteger(value)) return new Rational(BigInt(value));
    return Rational.written(String(value)).value;
  }

  plus(o) { return new Rational(this.n * o.d + o.n * this.d, this.d * o.d); }
  minus(o) { return new Rational(this.n * o.d - o.n * this.d, this.d * o.d); }
  times(o) { return new Rational(this.n * o.n, this.d * o.d); }
  over(o) { return new Rational(this.n * o.d, this.d * o.n); }
  abs() { return new Rational(abs(this.n), this.d); }
  compare(o) { return Math.sign(Number(this.n * o.d - o.n * this.d)); }
  toString() { return this.d === 1n ? `${this.n}` : `${this.n}/${this.d}`; }

  approximately() {
    const shift = Math.max(0, 12 + String(this.d).length - String(abs(this.n)).length);
    const digits = (this.n * 10n ** BigInt(shift)) / this.d;
    return String(Number(`${digits}e-${shift}`) || (digits ? `${digits}e-${shift}` : 0));
  }
}

export const sum = (values) => values.reduce((a, b) => a.plus(b), new Rational(0n));
export const mean = (values) => sum(values).over(new Rational(values.length));
