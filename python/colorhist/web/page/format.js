// Numbers and names as text.

export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const pixels = ({ width, height }) => (width ? `${width} × ${height}` : "");

const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });
export const brief = (count) => (count < 10000 ? number(count) : COMPACT.format(count));
