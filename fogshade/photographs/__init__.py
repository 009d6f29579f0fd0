"""What a photograph needs before it is fogged: whole depth, its sky, an airlight, and a fog drawn for it."""
