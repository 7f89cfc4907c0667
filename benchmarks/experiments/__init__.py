"""The experiments of the two papers, on ECSSD and SED2."""
