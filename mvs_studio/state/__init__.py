"""The open document, its edits and the background work on it. Nothing here is a widget."""
