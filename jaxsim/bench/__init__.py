"""Steps per second, for jaxsim and its peers, by one method."""
