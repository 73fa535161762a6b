"""MVS Studio: the window and the command line, both thin layers over `mvs_engine`."""
