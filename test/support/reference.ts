// The plain-mean method with no cleverness: build every user's vector, and take cosines. It shares no code with src/.
import { expect } from 'vitest'

const label = (value) => String(value).trim().normalize('NFC').toLowerCase()
const isPresent = (value) => value !== null && value !== undefined

function standardiser(values, { scale }) {
  const present = values.filter(Number.isFinite)
  const mean = present.reduce((sum, value) => sum + value, 0) / present.length
  const deviation = Math.sqrt(present.reduce((sum, value) => sum + (value - mean) ** 2, 0) / present.length)
  const varies = present.some((value) => value !== present[0])
  return (value) => (!Number.isFinite(value) ? 0 : scale === 'none' ? value : varies ? (value - mean) / deviation : 0)
}

/** For each kind, a function from a column's values to one that gives a cell's [dimension, value] pairs. */
const KINDS = {
  number: (values, settings) => {
    const standardise = standardiser(values, settings)
    return (value) => [['', standardise(value)]]
  },
  date: (values, settings) => {
    const days = (text) => (text ? Date.parse(text) / 86_400_000 : null)
    const standardise = standardiser(values.map(days), settings)
    return (text) => [['', standardise(days(text))]]
  },
  category: () => (value) => (isPresent(value) && label(value) ? [[label(value), 1]] : []),
  tags: () => (items) => {
    const tags = new Map()
    for (const item of items ?? []) {
      const weighted = item?.key !== undefined
      const tag = isPresent(item) && label(weighted ? item.key : item)
      if (tag) tags.set(tag, weighted ? (tags.get(tag) ?? 0) + (item.value ?? 1) : 1)
    }
    return [...tags]
  },
  vector: () => (values) => (values ?? []).map((value, i) => [i, value ?? 0]),
}

/** Each user's score by id. `features` is as in a config, with every kind given. */
export function referenceScores(users, features, seedIds) {
  const blocks = Object.entries(features).map(([column, settings]) => {
    const pairsOf = KINDS[settings.kind](
      users.map((user) => user[column]),
      settings,
    )
    return (user) =>
      pairsOf(user[column]).map(([name, value]) => [`${column}\0${name}`, value * (settings.weight ?? 1)])
  })
  const vectors = new Map(users.map((user) => [String(user.user_id), blocks.flatMap((block) => block(user))]))
  const crowd = new Map()
  for (const id of seedIds) {
    for (const [name, value] of vectors.get(id)) crowd.set(name, (crowd.get(name) ?? 0) + value / seedIds.length)
  }
  const norm = (pairs) => Math.sqrt([...pairs].reduce((sum, [, value]) => sum + value * value, 0))
  const crowdNorm = norm(crowd)
  const scoreOf = (vector) => {
    const dot = vector.reduce((sum, [name, value]) => sum + value * (crowd.get(name) ?? 0), 0)
    return norm(vector) ? 0.5 + (0.5 * dot) / (norm(vector) * (crowdNorm || 1)) : 0
  }
  return new Map([...vectors].map(([id, vector]) => [id, scoreOf(vector)]))
}

/** `rows` are those of an audience of everyone. */
export function expectScores(rows, reference) {
  expect(rows.length).toBe(reference.size)
  const wrong = rows.filter(([id, , score]) => !(Math.abs(Number(score) - reference.get(id)) <= 1e-5))
  expect(wrong.slice(0, 3).map((row) => [...row, reference.get(row[0])])).toEqual([])
}
