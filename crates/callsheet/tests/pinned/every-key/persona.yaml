name: Ines
role: Buys often
typing_style: lower case
