"""What a clause of a mission can ask for."""

NO_CLAUSE, GO, PICK, OPEN, PUT = range(5)
