import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The folder of the installed package, or of the checkout. */
export const PRODUCT_FOLDER: string = dirname(fileURLToPath(import.meta.resolve('ffai-agent/package.json')));
