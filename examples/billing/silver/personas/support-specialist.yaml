name: Support specialist
role: Answers customers all day, and passes on what they ask for
vocabulary: Tickets, bills and customers by name
cares_about: Getting back to the customer quickly
does_not_know: Which actions are only for finance
typing_style: Short orders, one sentence each
gold: [AUTH-002, AMBIG-004]
