node: own_vercel.ts:respond
