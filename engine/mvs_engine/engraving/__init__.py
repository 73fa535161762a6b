"""Engraving scores with Verovio, as SVG that Qt can draw."""
