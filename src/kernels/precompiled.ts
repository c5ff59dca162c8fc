// What `#kernels` is on Cloudflare and Vercel, which refuse to compile bytes and compile an imported file on deployment.
import compiled from './kernels.wasm?module';

export function kernelModule(): object {
  return compiled;
}
