import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { expectTidy } from '../support/accidents.js'
import { customers, expectWhole, SHOP, shop } from '../support/customers.js'
import { randomFrom } from '../support/random.js'

const NIGHTLY = `${SHOP} --control 10% --to meta,x --keep 2`

test('after each of 100 kills at random moments, `latest` is whole', { timeout: 1_800_000 }, async () => {
  const space = await shop(customers(9000))
  const random = randomFrom(11)
  await space.expand(`${NIGHTLY} --n 5000`)
  let spanMs = 1000
  for (let kills = 0; kills < 100; ) {
    const start = performance.now()
    const running = space.run(`expand ${NIGHTLY} --n ${4000 + kills}`)
    // The square root favours the end, where the files are written.
    await Promise.race([running, sleep(spanMs * Math.sqrt(random()))])
    running.child.kill('SIGKILL')
    const { code, signal, stderr } = await running
    if (signal) kills++
    else expect(code, stderr).toBe(0)
    spanMs = signal ? spanMs * 1.03 : performance.now() - start
    expectWhole(space.path('out/seed/latest'))
  }
  await space.expand(`${NIGHTLY} --n 5000`)
  expectTidy(space.path('out/seed'), 2)
})

test('of runs that start together, each publishes whole or is told that the audience is held', async () => {
  const space = await shop(customers(9000))
  for (let round = 0; round < 5; round++) {
    const results = await Promise.all([1000, 2000, 3000].map((n) => space.run(`expand ${NIGHTLY} --n ${n} --json`)))
    expect(results.map(({ code }) => code).filter((code) => code !== 4)).toContain(0)
    for (const { code, stderr } of results) expect([0, 4], stderr).toContain(code)
    expectWhole(space.path('out/seed/latest'))
  }
  expectTidy(space.path('out/seed'), 2)
})
