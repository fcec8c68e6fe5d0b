name: billing
clock: 2026-04-15T09:00:00Z
instructions: policy.md
sensitive:
  employees.salary: {roles: [Payroll], owner: id}
