import { serveOnThread } from '../thread.ts';
import { Unpacker } from './unpacker.ts';

function buffersIn(value: unknown): ArrayBuffer[] {
  if (ArrayBuffer.isView(value)) return [value.buffer as ArrayBuffer];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(buffersIn) : [];
}

serveOnThread(new Unpacker(), (reply) => [...new Set(buffersIn(reply))]);
