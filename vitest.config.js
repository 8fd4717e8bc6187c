import { defineConfig } from 'vitest/config'

// Each of these folders needs something besides Node, so `npm test` leaves them out.
const outside = ['shared', 'browser', 'spark']
const limits = { testTimeout: 300_000, hookTimeout: 900_000 }

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: outside.map((name) => `test/${name}/**`),
          ...limits,
        },
      },
      ...outside.map((name) => ({ test: { name, include: [`test/${name}/**/*.test.ts`], ...limits } })),
    ],
  },
})
