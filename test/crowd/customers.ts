import { randomFrom } from '../support/random.js'

export const csvOf = (rows) =>
  `${[Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join(',')).join('\n')}\n`

export const idsOf = (users) => csvOf(users.map(({ id }) => ({ id })))

/** Made-up customers in a random order. `wealth` lies behind several columns, and is not one itself. */
export function customers(count, seed = 1) {
  const random = randomFrom(seed)
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random())
  const pick = (prefix, choices) => `${prefix}${Math.floor(choices * random() ** 2)}`
  return Array.from({ length: count }, (_, i) => {
    const wealth = normal()
    const interests = new Set([pick('t', 40), pick('t', 40), pick('t', 40)])
    if (wealth + normal() > 1.5) interests.add('golf')
    const row = {
      id: `u${i}`,
      age: 18 + Math.floor(60 * random()),
      spend: Math.round(200 * Math.exp(wealth + 0.5 * normal())),
      visits: Math.max(Math.round(10 + 2 * wealth + 3 * normal()), 0),
      town: wealth + normal() > 2 ? 'hills' : pick('town', 12),
      plan: pick('plan', 3),
      interests: [...interests].join('|'),
    }
    return { id: row.id, row, wealth, buys: wealth + 0.5 * normal() > 1.3 }
  })
}

export const shareOf = (users, passes) => users.filter(passes).length / users.length

/**
 * Expands `seeds` to a tenth of `users`, whose rows `rowOf` may change. The result also has the chosen `users`, and
 * `liftOf`: how many times likelier they are to pass a test than any user who is not a seed.
 */
export async function expandAmong(here, users, seeds, { flags = '', rowOf = (user) => user.row } = {}) {
  const isSeed = new Set(seeds)
  here.write('base.csv', csvOf(users.map((user) => rowOf(user, isSeed.has(user)))))
  here.write('seed.csv', idsOf(seeds))
  const result = await here.expand(`--base base.csv --seed seed.csv --n 10% ${flags}`)
  const chosen = result.ids.map((id) => users[Number(id.slice(1))])
  const others = users.filter((user) => !isSeed.has(user))
  return {
    ...result,
    users: chosen,
    liftOf: (passes) => shareOf(chosen, passes) / shareOf(others, passes),
    quality: result.manifest.quality,
    warnings: result.manifest.warnings.map(({ code }) => code),
    model: JSON.parse(result.file('model.json')),
  }
}
