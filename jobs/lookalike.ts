#!/usr/bin/env node
import { constants } from 'node:os'
import yargs from 'yargs'
import { exitCodeOf, InputError, isSystemError, LookalikeError, messageOf } from '../src/errors.js'
import { VERSION } from '../src/version.js'
import type { Command } from './command.js'
import { expand } from './expand.js'
import { explain } from './explain.js'
import { inspect } from './inspect.js'
import { prepare } from './prepare.js'

const COMMANDS: Command[] = [expand, inspect, explain, prepare]
const words = process.argv.slice(2)

// Stopping through the signal lets the run remove its temporary files. A second one kills at once.
const stopping = new AbortController()
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.once(name, () => stopping.abort(new LookalikeError(`Stopped by ${name}.`, 128 + constants.signals[name])))
}

// A reader such as `head` may close the pipe early; that must not stop a run in the middle of publishing.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

/** The one place where failures end. Only our own bugs get a stack trace. */
function fail(error: unknown): void {
  const expected = error instanceof LookalikeError || isSystemError(error)
  console.error(
    expected
      ? `Error: ${error.message}`
      : `This is a bug in lookalike ${VERSION}; please report it.\n${(error as Error)?.stack ?? error}`,
  )
  process.exitCode = exitCodeOf(error)
  if (words.includes('--json'))
    console.log(JSON.stringify({ exit_code: process.exitCode, error: messageOf(error), audiences: [] }))
}

const parser = yargs(words)
  .scriptName('lookalike')
  .version(VERSION)
  .parserConfiguration({
    'camel-case-expansion': false,
    'dot-notation': false,
    'parse-numbers': false,
    'parse-positional-numbers': false,
  })
  .locale('en')
  .strict()
  .strictCommands()
  .recommendCommands()
  .demandCommand(1, 'Name a command')
  .wrap(Math.min(process.stdout.columns ?? 120, 120))
  .fail((message, error) => {
    throw message ? new InputError(`${message.replace(/\.$/, '')}. See lookalike --help.`) : error
  })
// With a handler, yargs lays out the help text on every run, which takes as long as a small job's scan.
for (const { usage, describe, flags } of COMMANDS) parser.command(usage, describe, flags)
try {
  const given = parser.parseSync()
  const command = COMMANDS.find(({ usage }) => usage.split(' ')[0] === given._[0]) as Command
  process.exitCode = await command.run(given, stopping.signal)
} catch (error) {
  fail(error)
}
