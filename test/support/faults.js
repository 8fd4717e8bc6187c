// Preloaded into the executable, this makes one thing go wrong at a chosen moment. FAULT is JSON:
// { action: 'kill' | 'full' | 'stop' | 'replace', calls: ['renameSync'], path: 'a pattern', nth: 2 }.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'

const { action, calls, path = '', nth = 1 } = JSON.parse(process.env.FAULT)
const { copyFileSync, renameSync } = fs
const ACTIONS = {
  kill: () => process.kill(process.pid, 'SIGKILL'),
  stop: () => process.kill(process.pid, 'SIGSTOP'),
  full() {
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC', syscall: 'write' })
  },
  replace() {
    copyFileSync('next.parquet', 'arriving.parquet')
    renameSync('arriving.parquet', 'users.parquet')
  },
}

let seen = 0
for (const name of calls) {
  const original = fs[name]
  fs[name] = (...args) => {
    if (new RegExp(path).test(String(args[0])) && ++seen === nth) ACTIONS[action]()
    return original(...args)
  }
}
syncBuiltinESMExports()
