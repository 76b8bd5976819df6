# Built here for the compiler's warnings. test_interop.py uses the installed library instead.
executable('interop', 'interop.c', dependencies: headwater)
