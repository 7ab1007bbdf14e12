"""Records a few steps of a PyTorch or JAX program from inside its process.

`opscope record` puts boot/sitecustomize.py on the program's path, which loads this package once the program imports a
framework. `opscope.record()` uses it directly. It needs only the standard library, and imports no framework itself.
"""
