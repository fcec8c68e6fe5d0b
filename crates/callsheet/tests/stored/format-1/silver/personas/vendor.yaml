name: Vendor
role: Sells fish
end_punctuation: false
origin: derived
gold: [g1]
written_by: openai/writer
