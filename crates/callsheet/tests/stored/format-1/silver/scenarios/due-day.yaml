name: Due day
situation: No money on the due day
origin: derived
gold: [g1]
written_by: openai/writer
