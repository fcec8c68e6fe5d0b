# The world's "now", so that results don't change with the calendar.
clock: 2026-01-01T00:00:00Z

# A model that plays the user in `simulate` cases:
# simulator: {provider: openai, name: gpt-6.2-sol}
