"""Playing through the speakers or a MIDI port."""
