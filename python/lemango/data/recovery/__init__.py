"""Reading molecules for an estimator that did not record how its own were read.

Models saved in format 1 are such, and so are those fitted on copies of molecules, as in networkx.
What they hold narrows down the ways in which their atoms may have been labelled. A new molecule
is taken if all the remaining ways give it the same graph.
"""
