const UNSPACED_IN_FORMAT_1 = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const UNSPACED = String.raw`${UNSPACED_IN_FORMAT_1}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}`;

/** Scripts without spaces give a word for each character, and so does each of the `signs`. */
function wordPattern(unspaced: string, signs: string): RegExp {
  return new RegExp(String.raw`[a-z]+(?![\p{L}\p{M}])|[0-9]+|(?:(?![${unspaced}])[\p{L}\p{M}])+|${signs}`, 'gu');
}

/** Symbols such as £ and emoji are words, as is all punctuation but the commonest, which says little and parts pairs. */
const WORD = wordPattern(UNSPACED, String.raw`(?![.,'’"“”\-])[\p{L}\p{M}\p{N}\p{S}\p{P}]`);
const WORD_IN_FORMAT_1 = wordPattern(UNSPACED_IN_FORMAT_1, String.raw`[\p{L}\p{N}\p{S}]`);

/** A space, an emoji or two characters of a script without spaces; or two words with a sign between, as in an address. */
const TEXT = new RegExp(
  String.raw`\s|\p{Extended_Pictographic}|[${UNSPACED}].|\p{L}{2}[.,;:!?@/|]\p{L}{2}|://|^/\p{L}|/\p{L}{3}`,
  'u',
);
/** Random bytes, which hold a slash between letters by chance. */
const BASE64 = /^(?=(?:[A-Za-z\d+/]{4})*[A-Za-z\d+/]{2}[A-Za-z\d+/=]{2}$)(?=.*[A-Z]).*[\d+=]/;

/** Whether a string has parts to learn from, and is not just one of some values. */
export function isText(value: string): boolean {
  return TEXT.test(value) && !(value.length <= 1024 && value.length % 4 === 0 && BASE64.test(value));
}

/** The words of a text, in lower case. */
export function wordsOf(text: string, isLiteral: boolean): readonly string[] {
  return text.toLowerCase().match(isLiteral ? WORD_IN_FORMAT_1 : WORD) ?? [];
}
