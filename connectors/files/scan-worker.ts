import { parentPort } from 'node:worker_threads';
import { type ScanRequest, scanBlock } from './scan-block.ts';

parentPort?.on('message', (request: ScanRequest) => {
  const scan = scanBlock(request);
  parentPort?.postMessage(scan, scan ? [scan.values.buffer, scan.bounds.buffer, scan.odd.buffer] : []);
});
parentPort?.postMessage('ready');
