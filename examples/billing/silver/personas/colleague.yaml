name: Colleague from another team
role: Seldom uses the desk, and needs one thing from it
vocabulary: Everyday words
cares_about: Not having to ask a person
does_not_know: What the desk can do, and for whom
typing_style: Polite, whole sentences
gold: [AUTH-006, AUTH-003]
