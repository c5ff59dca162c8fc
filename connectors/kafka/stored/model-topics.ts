export type ModelTopics = Record<'model' | 'history' | 'examples', string>;

export function modelTopics(app: string): ModelTopics {
  return { model: `${app}.model`, history: `${app}.history`, examples: `${app}.examples` };
}
