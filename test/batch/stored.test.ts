import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { restoreModel } from '../../src/index.ts';

const fixture = (name: string) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

// These files stand for what users have stored. Never remake them: add new ones beside them.
test.each(['default', 'paper'])('a %s model in format 1 still gives its answers', (name) => {
  const model = restoreModel(gunzipSync(fixture(`batch-v1-${name}.hrvfl.gz`)));
  for (const { features, label, confidence } of JSON.parse(String(fixture('batch-v1.json')))[name]) {
    expect(model.predict(features)).toMatchObject({ label, confidence: expect.closeTo(confidence, 5) });
  }
});
