// The basic color words, in the order of the rainbow, and a color to show for each.

import { ask } from "./api.js";

export const WORDS = "red orange yellow green blue purple pink brown black gray white".split(" ");

const named = await ask("colors", { colors: WORDS.join() }).catch(() => []);

export const wordColor = (word) => named.find(({ color }) => color === word)?.hex ?? "transparent";
