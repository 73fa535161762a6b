"""Music theory: keys, phrases, chord labels and the rules of part-writing."""
