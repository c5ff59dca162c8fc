// Writes the Grafana dashboard: npx tsx scripts/dashboard.ts
import { writeFileSync } from 'node:fs';
import { DASHBOARD_FILE, dashboardJson } from './dashboard/build.ts';

writeFileSync(DASHBOARD_FILE, dashboardJson());
