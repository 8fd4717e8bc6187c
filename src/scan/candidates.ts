import { leastFit, scoreOf } from '../crowd/model.js'
import { type Arena, heap, kernels } from '../kernels/memory.js'
import { Growing, taken } from '../table/arrays.js'
import { takeIds } from '../table/ids.js'
import { IdCollector } from '../table/parquet/id-decoder.js'
import { pick } from '../table/parquet/pick.js'
import type { Reader } from '../table/parquet/reader.js'
import { admits, type Entry } from './contest.js'
import type { Scorer } from './scorer.js'
import { TopN } from './top-n.js'

/** Rows that reached some audience's floor. They wait here so that ids are read only for them, and once for all. */
export class Candidates {
  readonly tops: TopN[]
  private readonly entries: Entry[]
  private readonly disjoint: boolean
  private readonly scorer: Scorer
  private readonly reached: number
  /** For each row of the window: 1 once an audience wants it, then minus its place in `rows`, counted from 1. */
  private readonly places: Int32Array
  private readonly rows = new Growing(Int32Array)
  private readonly waiting: { places: Growing<Int32Array>; scores: Growing<Int32Array> }[]

  constructor(entries: Entry[], disjoint: boolean, scorer: Scorer, arena: Arena) {
    this.entries = entries
    this.disjoint = disjoint
    this.scorer = scorer
    this.tops = entries.map(({ size, floor }) => new TopN(size, floor))
    this.reached = arena.region().reserve(scorer.windowRows * 4)
    this.places = new Int32Array(scorer.windowRows)
    this.waiting = entries.map(() => ({ places: new Growing(Int32Array), scores: new Growing(Int32Array) }))
  }

  get count(): number {
    return this.rows.length
  }

  /** Looks through the window just scored, which begins at this row of the table. */
  sift(firstRow: number, count: number): void {
    const { entries, disjoint, scorer, places, rows } = this
    const { i32, f64 } = heap()
    let position = 0
    const fitOf = (audience: number): number => f64[(scorer.fitsOf(audience) >> 3) + position]
    const before = this.waiting.map((waiting) => waiting.places.length)
    entries.forEach(({ model }, k) => {
      const { floor } = this.tops[k]
      const waiting = this.waiting[k]
      const found = kernels.reaching(scorer.fitsOf(k), count, leastFit(model, floor), this.reached)
      for (let i = 0; i < found; i++) {
        position = i32[(this.reached >> 2) + i]
        const score = scoreOf(model, fitOf(k))
        if (score < floor || !admits(entries, disjoint, k, firstRow + position, fitOf)) continue
        places[position] = 1
        waiting.places.push(position)
        waiting.scores.push(score)
      }
    })
    for (let i = places.indexOf(1); i >= 0; i = places.indexOf(1, i + 1)) {
      rows.push(firstRow + i)
      places[i] = -rows.length
    }
    this.waiting.forEach(({ places: own }, k) => {
      for (let i = before[k]; i < own.length; i++) own.items[i] = -places[own.items[i]] - 1
    })
    places.fill(0)
  }

  /** Reads the waiting rows' ids, and offers them to their audiences. `firstRow` is that of the reader's part. */
  settle(idReader: Reader, firstRow: number): void {
    const rows = this.rows.view()
    const collector = new IdCollector()
    pick(
      idReader,
      rows.map((row) => row - firstRow),
      (...values) => collector.add(...values),
    )
    const ids = collector.ids()
    this.waiting.forEach(({ places, scores }, k) => {
      this.tops[k].add({
        ids: takeIds(ids, places.view()),
        rows: taken(rows, places.view()),
        scores: scores.view().slice(),
      })
      places.length = 0
      scores.length = 0
    })
    this.rows.length = 0
  }
}
