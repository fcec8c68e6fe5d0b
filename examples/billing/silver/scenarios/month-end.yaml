situation: The books for the month are being closed
pressure: Today
just_happened: A list of loose ends came round
