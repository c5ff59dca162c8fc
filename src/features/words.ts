import { hashText } from '../random.ts';

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
// Scripts without spaces give a word for each character. Symbols, such as £ and emoji, are words too.
const WORD = new RegExp(
  String.raw`[a-z]+(?![\p{L}\p{M}])|[0-9]+|(?:(?![${UNSPACED}])[\p{L}\p{M}])+|[\p{L}\p{N}\p{S}]`,
  'gu',
);

/** Hashes each word of the text, whatever its case. A number also counts by its length: few recur, but phones look alike. */
export function hashWords(text: string, seed: number, add: (hash: number) => void): void {
  for (const word of text.toLowerCase().match(WORD) ?? []) {
    add(hashText(word, ~seed));
    if (word.charCodeAt(0) >= 48 && word.charCodeAt(0) <= 57) add(hashText('#', ~seed + word.length));
  }
}
