"""Many pictures in a row: the paths that each may take, and keeping the GPU ahead of the reader."""
