import { learned } from './learned/learned.js'
import { lucene } from './lucene.js'
import { mean } from './mean.js'
import type { Method } from './method.js'

export const METHODS = { learned, mean, lucene } satisfies Record<string, Method<unknown>>
export const DEFAULT_METHOD: keyof typeof METHODS = 'learned'
