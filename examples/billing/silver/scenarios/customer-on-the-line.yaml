situation: A customer is waiting on the phone
pressure: Minutes
just_happened: The customer complained
