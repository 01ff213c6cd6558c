name: solver
