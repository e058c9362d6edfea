"""Results from the textbooks, tried on the machine: exclusive or, and the convergence theorem."""
