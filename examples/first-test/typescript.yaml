node: adapter.ts:respond
