import { lucene } from './lucene.js'
import { mean } from './mean.js'
import type { Method } from './method.js'

export const METHODS = { mean, lucene } satisfies Record<string, Method>
export const DEFAULT_METHOD: keyof typeof METHODS = 'mean'
