import { workerData } from 'node:worker_threads';
import { serveOnThread } from '../thread.ts';
import { Training } from './training.ts';

serveOnThread(new Training(workerData));
