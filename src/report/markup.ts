const LONGEST_TEXT = 300;

/** HTML that is safe to write as it is. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Content = Markup | string | number | false | readonly Content[];

/** A template in which every value is text, unless it is `Markup`. Quote each attribute that takes a value. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: parts }, ...values.map(write)));
}

/** Isolated, so that right-to-left text cannot reorder its neighbours. What is cut off shows on hover. */
export function userText(value: string): Markup {
  const text = value.length > LONGEST_TEXT ? `${value.slice(0, LONGEST_TEXT).replace(/\p{Cs}$/u, '')}…` : value;
  return html`<bdi title="${text}">${text}</bdi>`;
}

function write(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(write).join('');
  return content === false ? '' : String(content).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
