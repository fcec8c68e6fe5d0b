name: Billing clerk
role: Raises invoices and chases the late ones
vocabulary: Says "bill" and "remind", and names months
cares_about: A clean list at the end of the month
does_not_know: That some customers have similar names
typing_style: Terse commands, such as one gives a tool
gold: [AUTH-005, AMBIG-001]
