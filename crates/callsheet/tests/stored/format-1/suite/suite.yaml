name: shop
clock: 2026-03-01T09:00:00Z
instructions: policy.md
sensitive:
  staff.salary: {roles: [Payroll], owner: id}
scoring:
  judge: {provider: openai, name: judge, base_url: 'http://127.0.0.1:18471/v1', max_retries: 0}
