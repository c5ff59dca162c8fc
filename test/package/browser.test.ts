import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../prometheus/programs.ts';
import { run } from './programs/portable.mjs';

const executablePath = findProgram('chromium');

test.skipIf(!executablePath)(
  "a bundle with no shims answers on Chromium's main thread as it does on Node",
  { tags: 'slow' },
  async () => {
    const entryPoints = ['test/package/programs/portable.mjs'];
    const { outputFiles } = await build({ entryPoints, bundle: true, minify: true, globalName: 'app', write: false });
    const browser = await chromium.launch({ executablePath });
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ offline: true });
    await page.setContent(
      `<meta http-equiv="Content-Security-Policy" content="script-src 'unsafe-inline' 'wasm-unsafe-eval'">`,
    );
    await page.addScriptTag({ content: `${outputFiles[0].text}; window.result = app.run();` });
    expect(await page.evaluate('result')).toEqual({ ...run(), learned: 2000, refused: true });
  },
);
