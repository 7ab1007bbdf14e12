"""Records a few steps of a PyTorch or JAX program from inside its process.

`opscope record` puts boot/sitecustomize.py on the program's path, which loads this package once the program imports a
framework. `opscope.record()` uses it directly. It imports no framework itself.

It keeps to the parts of the standard library that the frameworks import anyway. Importing another, such as
`statistics` or `profile`, could run a file of the user's that has the same name.
"""
