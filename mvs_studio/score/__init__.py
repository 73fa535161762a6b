"""Engraved music on screen."""
