// Prints 20,000 made-up payments with their outcomes, as CSV: node examples/payments/past.js > payments.csv
import { newPayment } from './payments.js';

const rows = Array.from({ length: 20_000 }, newPayment).map(({ features, truth }) => ({ ...features, outcome: truth }));
console.log([Object.keys(rows[0]), ...rows.map(Object.values)].join('\n'));
