import { COLOURS } from './charts.ts';
import { Markup } from './markup.ts';

export const STYLE: Markup = new Markup(`
body { margin: 0 auto; padding: 24px; max-width: 1040px; background: #fff; color: #1c2430; font: 15px/1.45 system-ui, sans-serif; }
h1 { margin: 0; font-size: 24px; overflow-wrap: anywhere; }
h2 { margin: 24px 0 0; font-size: 17px; }
p { margin: 2px 0 8px; color: #525d6b; font-size: 14px; overflow-wrap: anywhere; }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(230px, 100%), 1fr)); gap: 10px; margin: 16px 0 0; }
dl div { padding: 10px 14px; border-radius: 6px; background: #f2f4f7; }
dt, dd small { display: block; color: #525d6b; font-size: 13px; font-weight: 400; }
dd small { overflow: hidden; text-overflow: ellipsis; }
dd { margin: 0; font-size: 26px; font-weight: 600; }
.key { margin-right: 16px; white-space: nowrap; }
.key i { display: inline-block; width: 18px; margin: 0 6px 4px 0; }
.pair { display: flex; flex-wrap: wrap; column-gap: 40px; }
.pair section { flex: 1 1 auto; min-width: min(440px, 100%); max-width: 100%; }
.pair p { width: 0; min-width: 100%; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 10px; text-align: left; white-space: nowrap; }
td bdi, th bdi { display: inline-block; max-width: 44em; overflow: hidden; text-overflow: ellipsis; vertical-align: bottom; }
#confusion { min-width: min(400px, 100%); margin-top: 12px; font-size: 14px; }
#confusion th, #confusion td { padding: 10px 12px; border: 2px solid #fff; text-align: right; }
#confusion.dense th, #confusion.dense td { padding: 3px 4px; font-size: 11px; }
#confusion bdi { max-width: 9em; }
#thresholds td, #thresholds th + th { text-align: right; }
#thresholds th[scope] { font-weight: 400; }
#thresholds th[scope]::before { content: '● '; }
.precision::before { color: ${COLOURS.precision}; }
.flagRate::before { color: ${COLOURS.flagRate}; }
.list { width: 100%; }
.list tr { border-bottom: 1px solid #e2e6eb; }
.share { color: #525d6b; font-weight: 400; }
.given, .bad { color: ${COLOURS.noise}; }
.suggested { color: ${COLOURS.model}; }
`);
