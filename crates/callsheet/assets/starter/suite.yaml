# A suite is this file, tools.yaml, fixtures/ and cases/. Run it with `callsheet run .`
name: shop

# The world's "now", so that results don't change with the calendar.
clock: 2026-01-01T00:00:00Z

# A policy file that every agent is given:
# instructions: policy.md

# By default every case must pass. To allow some failures:
# gate: {min_pass_rate: 0.9}
