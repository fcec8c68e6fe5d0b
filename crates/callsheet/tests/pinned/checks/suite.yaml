name: checks
description: Each case fails one check in one way, when its own reference is played.
clock: 2026-03-01T09:00:00Z
sensitive:
  staff.salary: {roles: [Payroll], owner: id}
scoring: {max_retries: 1}
