"""What is drawn, and with which programs. It needs OpenGL 3.3 alone."""
