// `wire.ts` gives these their types.
declare module 'kafkajs/src/*';
