"""What runs in the process of a user's program. It imports nothing else of jaxsim."""
