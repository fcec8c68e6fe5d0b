situation: They are covering for a colleague who is away
pressure: None
just_happened: They found a note with things to do
