pmustat-symbols(1)

# NAME

pmustat-symbols - name the functions and lines of a profile

# DESCRIPTION

*pmustat* starts this program to read the symbols, lines and unwinding tables of
other programs. It runs apart, so that a damaged file cannot crash *pmustat*.
There is no need to run it yourself.

# SEE ALSO

*pmustat-profile*(1)
