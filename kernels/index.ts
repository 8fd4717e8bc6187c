// AssemblyScript. Every pointer is into this module's memory, and every buffer has 64 spare bytes at its end,
// so that a loop may read or write a whole vector past its last value.

export * from './chunks'
export * from './cosines'
export * from './crosses'
export * from './filter'
export * from './heap'
export * from './ids'
export * from './intern'
export * from './numbers'
export * from './runs'
export * from './score'
export * from './sketches'
export * from './snappy'
export * from './sort'
export * from './tags'
export * from './values'
