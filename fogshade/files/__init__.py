"""Reading and writing images, depth maps and meshes."""
