// What `#kernels` is wherever a program may compile WebAssembly.
import { fromLatin1 } from '../bytes.ts';
import { binary } from './binary.ts';

declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

let compiled: object | undefined;

export function kernelModule(): object {
  return (compiled ??= new WebAssembly.Module(fromLatin1(atob(binary))));
}
