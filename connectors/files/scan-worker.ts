import { parentPort } from 'node:worker_threads';
import { type ScanRequest, scanNumbers } from './scan.ts';

parentPort?.on('message', (request: ScanRequest) => {
  const scan = scanNumbers(request);
  parentPort?.postMessage(scan, scan ? [scan.values.buffer, scan.bounds.buffer] : []);
});
parentPort?.postMessage('ready');
