# The world's "now", so that results don't change with the calendar.
clock: 2026-01-01T00:00:00Z

# A model that judges `rubric` and `expected_outcome`, and one that plays the user in `simulate` cases:
# scoring: {judge: {provider: openai, name: gpt-4o, temperature: 0}}
# simulator: {provider: openai, name: gpt-4o}
